/* Resumptions, and the slow halves of what specialised code does in line. */
#include "autoc.h"

int ac_quick_is_plain(PyObject *o) {
    PyTypeObject *type = Py_TYPE(o);
    return type == &PyFloat_Type || type == &PyBool_Type || o == Py_None || PyAnySet_CheckExact(o) ||
           type == &PyByteArray_Type || type == &PyRange_Type || type == &PySlice_Type ||
           ac_is_known_deque(o) || type == &PyDictValues_Type || type == &PyDictItems_Type || type == &PyDictKeys_Type;
}

int ac_quick_check_builtin(AcModule *module, PyObject *name, AcGlobalCache *cache, PyObject **remembered) {
    if (*remembered == AC_UNKNOWN) *remembered = ac_known_original(PyUnicode_AsUTF8(name));
    return ac_globals_fill(module->globals, module->builtins, name, cache) == *remembered;
}

AC_INLINE int set_to_box(PyObject **fields, const AcShape *shape, size_t index, PyObject *box) {
    PyObject *old = fields[index];
    if (ac_unlikely(!box)) return PyErr_Clear(), 0;
    if (ac_unlikely(old && !ac_is_scalar(old))) return ac_release(box), 0;
    fields[index] = box;
    if (old) ac_release(old);
    else if (shape->values_place) ac_note_insertion(fields, index);
    return 1;
}

int ac_quick_set_float(PyObject **fields, const AcShape *shape, size_t index, double value) {
    return set_to_box(fields, shape, index, ac_box_float(value));
}

int ac_quick_set_int(PyObject **fields, const AcShape *shape, size_t index, int64_t value) {
    return set_to_box(fields, shape, index, ac_box_int(value));
}

int ac_quick_set_bool(PyObject **fields, const AcShape *shape, size_t index, int value) {
    return set_to_box(fields, shape, index, ac_box_bool(value));
}

/* ---- Resumptions ---- */

static AcResumption *newest;

static int holds_object(AcResumption *self, int index) {
    return index >= self->temp_count || self->temp_kinds[index] != 'r';
}

static void resumption_dealloc(PyObject *object) {
    AcResumption *self = (AcResumption *)object;
    for (int i = 0; i < Py_SIZE(self); i++)
        if (holds_object(self, i)) Py_XDECREF(self->words[i].object);
    Py_XDECREF(self->function);
    Py_XDECREF(self->instance);
    Py_XDECREF(self->error);
    PyObject_Free(self);
}

/* The arguments were used when the quick function began. */
static PyObject *resume(PyObject *object, PyObject *const *args, size_t nargsf, PyObject *kwnames) {
    AcResumption *self = (AcResumption *)object;
    if (!self->framed) return PyErr_NoMemory();
    PyObject *result = self->framed(self->function, NULL, 0, NULL, self);
    if (!result || !self->instance) return result;
    if (result != Py_None)
        PyErr_Format(PyExc_TypeError, "__init__() should return None, not '%.200s'", Py_TYPE(result)->tp_name);
    Py_DECREF(result);
    return result == Py_None ? Py_NewRef(self->instance) : NULL;
}

static PyTypeObject resumption_type = {
    PyVarObject_HEAD_INIT(&PyType_Type, 0)
    .tp_name = "autoc.resumption",
    .tp_basicsize = sizeof(AcResumption),
    .tp_itemsize = sizeof(AcWord),
    .tp_dealloc = resumption_dealloc,
    .tp_vectorcall_offset = offsetof(AcResumption, call),
    .tp_call = PyVectorcall_Call,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
};

__attribute__((constructor)) static void set_up(void) {
    if (PyType_Ready(&resumption_type) < 0) PyErr_Clear();
}

/* Stands for a resumption that there was no memory for. */
static AcResumption lost = {PyVarObject_HEAD_INIT(&resumption_type, 0) resume};
static int newest_is_lost;

static struct { uintptr_t serial; PyObject *object; } *made;
static size_t made_count;
static int lacks_memory; /* for an object that a resumption needs */

PyObject *ac_quick_made_for(uintptr_t serial) {
    for (size_t i = made_count; i--;)
        if (made[i].serial == serial) return made[i].object;
    return NULL;
}

int ac_quick_note_made(uintptr_t serial, PyObject *o) {
    void *larger = o ? PyMem_Realloc(made, (made_count + 1) * sizeof *made) : NULL;
    if (!larger) return lacks_memory = 1, -1;
    made = larger;
    made[made_count].serial = serial;
    made[made_count++].object = Py_NewRef(o);
    return 0;
}

static void keep(AcResumption *self, AcWord *kept, const char *kinds, const AcWord *words) {
    for (; *kinds; kinds++, kept++, words++) {
        if (*kinds == 'r') *kept = *words;
        else if (*kinds == 'o') kept->object = Py_XNewRef(words->object);
        else if (*kinds == 'n') kept->object = words->object;
        else if (words->number.bound) {
            kept->object = ac_number_box(*kinds, &words->number);
            if (!kept->object) self->framed = NULL;
        }
    }
    if (lacks_memory) self->framed = NULL;
    lacks_memory = 0;
    PyErr_Clear();
}

void ac_quick_suspend(AcFramed framed, int point, int slot_count, const char *kinds, const AcWord *temps) {
    int temp_count = (int)strlen(kinds), count = temp_count + slot_count;
    AcResumption *self = PyObject_Calloc(1, sizeof(AcResumption) + count * sizeof(AcWord));
    PyErr_Clear();
    if ((newest_is_lost = !self)) return;
    PyObject_InitVar((PyVarObject *)self, &resumption_type, count);
    self->call = resume;
    self->older = newest;
    self->framed = framed;
    self->point = point;
    self->temp_count = temp_count;
    self->temp_kinds = kinds;
    newest = self;
    keep(self, self->words, kinds, temps);
}

void ac_quick_suspend_raising(AcFramed framed, int unit, int slot_count) {
    PyObject *error = ac_error_fetch();
    ac_quick_suspend(framed, -1, slot_count, "", NULL);
    if (newest_is_lost) {
        Py_DECREF(error);
        return;
    }
    newest->error = error;
    newest->unit = unit;
}

void ac_quick_raise(AcFrame *F, AcResumption *resumption) {
    if (resumption->unit >= 0) AC_AT(*F, resumption->unit);
    ac_error_restore(resumption->error);
    resumption->error = NULL;
}

void ac_quick_keep_slots(const char *kinds, const AcWord *slots) {
    if (!newest_is_lost) keep(newest, newest->words + newest->temp_count, kinds, slots);
}

PyObject *ac_quick_resumption(PyObject *function, PyObject *instance) {
    if (newest_is_lost) return Py_NewRef(&lost);
    AcResumption *self = newest;
    newest = self->older;
    self->function = Py_NewRef(function);
    self->instance = Py_XNewRef(instance);
    return (PyObject *)self;
}

PyObject *ac_quick_missed(PyObject *function, PyObject *instance, int64_t *credit) {
    while (made_count) Py_DECREF(made[--made_count].object); /* the resumptions hold them */
    /* Stopping for a signal, another thread or the collector is not the function's fault. */
    if (ac_is_undisturbed()) *credit = Py_MIN(*credit, AC_FIRST_CREDIT) - AC_MISS_PRICE;
    return ac_quick_resumption(function, instance);
}

PyObject *ac_quick_resume(PyObject *resumption) { return resume(resumption, NULL, 0, NULL); }

PyObject *ac_quick_finish(PyObject *function, int64_t *credit) {
    PyObject *resumption = ac_quick_missed(function, NULL, credit);
    PyObject *result = ac_quick_resume(resumption);
    Py_DECREF(resumption);
    return result;
}

AcSlot *ac_quick_enter(AcFrame *F, const AcCode *code, AcNumber *numbers, AcResumption *resumption) {
    PyObject *function = resumption->function;
    if (!ac_is_function(function) || PyFunction_GET_CODE(function) != (PyObject *)code->object)
        return (AcSlot *)PyErr_Format(PyExc_RuntimeError, "a finaliser replaced %U() while it was running",
                                      code->object->co_qualname);
    /* The frame starts as that of an ordinary call, with None for each argument. */
    int count = code->simple_count;
    PyObject *nones[count + 1];
    for (int i = 0; i < count; i++) nones[i] = Py_None;
    AcSlot *slots = ac_frame_push(F, code, numbers, function, nones);
    if (!slots) return PyErr_Occurred() ? NULL : (AcSlot *)PyErr_NoMemory();
    for (int i = resumption->temp_count; i < Py_SIZE(resumption); i++)
        ac_set(&slots[i - resumption->temp_count], ac_take_word(resumption, i));
    return slots;
}
