/* The frames of inlined generator expressions, and the cells of the variables that they share. */
#include "autoc.h"

/* ---- Frames ---- */

/* A frame needs a function, whose closure has a cell for each free variable. These cells stay empty: see `show`. */
static PyObject *function_for(PyCodeObject *object, PyObject *globals) {
    PyObject *closure = PyTuple_New(object->co_nfreevars), *cell;
    for (int i = 0; closure && i < object->co_nfreevars; i++) {
        if ((cell = PyCell_New(NULL))) PyTuple_SET_ITEM(closure, i, cell);
        else Py_CLEAR(closure);
    }
    if (!closure) return NULL;
    PyObject *function = ac_function_plain((PyObject *)object, globals, NULL, NULL, NULL, NULL, closure);
    Py_DECREF(closure);
    return function;
}

AC_COLD static int prepare(AcInlined *generator) {
    PyCodeObject *object = (PyCodeObject *)generator->module->code_objects[generator->index];
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyObject *function = function_for(object, generator->module->globals);
    PyErr_Restore(type, value, traceback);
    AcCode *code = function ? PyMem_RawCalloc(1, sizeof *code) : NULL;
    if (!code) return Py_XDECREF(function), -1;
    code->object = object;
    code->start = (uint16_t *)object->co_code_adaptive + object->_co_firsttraceable;
    code->simple_count = 1;
    generator->code = code, generator->function = function, generator->object = (PyObject *)object;
    return 0;
}

static _PyInterpreterFrame *push(AcInlined *generator) {
    AcFrame F;
    PyObject *iterator = Py_None;
    if (ac_unlikely(!generator->code) && prepare(generator) < 0) return NULL;
    PyThreadState *ts = ac_thread_state();
    PyCodeObject *object = generator->code->object;
    int count = object->co_nlocalsplus;
    if (!ac_has_room(ts, count))
        return ac_frame_push(&F, generator->code, NULL, generator->function, &iterator) ? F.frame : NULL;
    AcSlot *slots = ac_push_frame(&F, ts, generator->code, NULL, generator->function, count, 0);
    ac_fill_slots(slots, generator->function, NULL, 0, count, object->co_nfreevars, 0);
    return F.frame;
}

static AcFrame current(AcInlined *generator) {
    PyThreadState *ts = ac_thread_state();
    return (AcFrame){.ts = ts, .frame = AC_CURRENT_FRAME(ts), .code = generator->code,
                     .units = (uint16_t *)generator->code->object->co_code_adaptive};
}

_PyInterpreterFrame *ac_inlined_enter(_PyInterpreterFrame *host, AcInlined *generator) {
    PyThreadState *ts = ac_thread_state();
    for (_PyInterpreterFrame *frame = AC_CURRENT_FRAME(ts); frame != host; frame = frame->previous)
        if (AC_SLOT_OBJECT(AC_FRAME_CODE(frame)) == generator->object) return frame;
    if (generator->around) ac_inlined_at(ts, host, generator->around, generator->unit_around);
    return push(generator);
}

void ac_inlined_pop(AcInlined *generator) {
    AcFrame F = current(generator);
    ac_leave(&F, generator->code->object->co_nlocalsplus, 0);
}

/* What cannot be shown for lack of memory is left out. */
static void show(AcSlot *slots, const AcSlot *host, const AcShown *variable) {
    for (; variable->slot >= 0; variable++) {
        PyObject *value = ac_get(host[variable->host_slot]), *old = ac_get(slots[variable->slot]);
        if (!variable->needs_cell) {
            if (value != old) ac_set(&slots[variable->slot], Py_XNewRef(value));
        } else if (value != PyCell_GET(old)) {
            PyObject *pending = ac_take_exception(), *cell = PyCell_New(value);
            ac_give_exception(pending);
            if (cell) ac_set(&slots[variable->slot], cell);
        }
    }
}

void ac_inlined_show_to(PyObject *callable, _PyInterpreterFrame *host, AcInlined *generator, int unit) {
    if (PyMethod_Check(callable)) callable = PyMethod_GET_FUNCTION(callable);
    if (PyCFunction_Check(callable) || Py_IS_TYPE(callable, &PyMethodDescr_Type) ||
        (PyType_Check(callable) && ((PyTypeObject *)callable)->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) ||
        (ac_is_function(callable) && ((PyFunctionObject *)callable)->vectorcall != ac_function_interpreter))
        return;
    PyThreadState *ts = ac_thread_state();
    if (ac_inlined_is_current(ts, generator))
        show((AcSlot *)AC_CURRENT_FRAME(ts)->localsplus, (AcSlot *)host->localsplus, generator->variables);
}

void ac_inlined_fail(_PyInterpreterFrame *host, AcInlined *generator) {
    if (ac_inlined_is_current(ac_thread_state(), generator)) {
        AcFrame F = current(generator);
        if (host) show(ac_variables(&F), (AcSlot *)host->localsplus, generator->variables);
        ac_frame_traceback(&F);
        ac_frame_leave(&F);
    }
    ac_inlined_forbid_stop();
}

void ac_inlined_raised(AcInlined *generator, int unit) {
    for (; generator && push(generator); unit = generator->unit_around, generator = generator->around) {
        ac_inlined_at(ac_thread_state(), NULL, generator, unit);
        ac_inlined_fail(NULL, generator);
    }
}

/* ---- Cells ---- */

PyObject *ac_inlined_cells(PyObject *cells_or_none) {
    return cells_or_none == Py_None ? PyDict_New() : Py_NewRef(cells_or_none);
}

PyObject *ac_inlined_cell(PyObject *cells, int slot, PyObject *value) {
    PyObject *key = ac_box_int(slot), *fresh = key ? PyCell_New(value) : NULL;
    PyObject *cell = fresh ? Py_XNewRef(PyDict_SetDefault(cells, key, fresh)) : NULL;
    Py_XDECREF(key);
    Py_XDECREF(fresh);
    return cell;
}

void ac_inlined_set_cell(PyObject *cells, int slot, PyObject *value) {
    PyObject *cell = ac_lookup_number(cells, slot).value;
    if (cell) PyCell_Set(cell, value);
}

int ac_inlined_forget_cell(PyObject *cells, int slot) {
    if (!ac_lookup_number(cells, slot).value) return 0;
    PyObject *key = ac_box_int(slot);
    int status = key ? PyDict_DelItem(cells, key) : -1;
    Py_XDECREF(key);
    return status;
}
