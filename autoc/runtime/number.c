/* Moving variables between their unboxed numbers and their slots. */
#include "autoc.h"

AcFlavourHooks ac_number_flavours;

static PyObject *keep(AcSlot *slot, PyObject *box) {
    if (box) ac_set(slot, Py_NewRef(box));
    return box;
}

PyObject *ac_number_rebox_int(AcSlot *slot, int64_t value) { return keep(slot, ac_box_int(value)); }

PyObject *ac_number_rebox_float(AcSlot *slot, double value) { return keep(slot, ac_box_float(value)); }

PyObject *ac_number_box(char kind, const AcNumber *number) {
    return kind == 'i'   ? ac_box_int(number->i)
           : kind == 'd' ? ac_box_float(number->d)
           : kind == 'u' ? ac_convert_box_unsigned((uint64_t)number->i)
           : kind == 'b' ? ac_box_bool(number->i != 0)
                         : ac_number_flavours.box(kind, number);
}

PyObject *ac_number_box_unsigned(AcSlot *slot, uint64_t value) {
    PyObject *box = ac_get(*slot);
    unsigned long long cached;
    if (box && ac_is_uint64(box, &cached) && cached == value) return Py_NewRef(box);
    return keep(slot, ac_convert_box_unsigned(value));
}

PyObject *ac_number_box_flavoured(AcSlot *slot, char kind, const AcNumber *number) {
    PyObject *box = ac_get(*slot);
    AcNumber cached;
    if (box && ac_number_flavours.unbox(kind, box, &cached) && cached.i == number->i && cached.flavour == number->flavour)
        return Py_NewRef(box);
    return keep(slot, ac_number_flavours.box(kind, number));
}

int ac_number_sync(AcSlot *slots, AcNumber *numbers, const AcLayout *layout) {
    int status = 0;
    for (int i = 0; i < layout->count; i++) {
        if (!numbers[i].bound) continue;
        AcSlot *slot = &slots[layout->items[i].slot];
        char kind = layout->items[i].kind;
        PyObject *box = kind == 'i'   ? ac_box_variable_int(slot, numbers[i].i)
                        : kind == 'd' ? ac_box_variable_float(slot, numbers[i].d)
                        : kind == 'u' ? ac_number_box_unsigned(slot, (uint64_t)numbers[i].i)
                        : kind == 'b' ? keep(slot, ac_number_box(kind, &numbers[i]))
                                      : ac_number_box_flavoured(slot, kind, &numbers[i]);
        if (ac_likely(box)) {
            Py_DECREF(box);
        } else {
            ac_set(slot, NULL); /* a stale box would be a wrong value */
            status = -1;
        }
    }
    return status;
}

int ac_number_leave(AcSlot *slots, AcNumber *numbers, const AcLayout *layout) {
    int status = ac_number_sync(slots, numbers, layout);
    for (int i = 0; i < layout->count; i++) numbers[i].bound = 0;
    return status;
}

/* Whether the slot is empty or exactly of its kind. */
static int unbox(AcSlot *slots, AcNumberSlot item, AcNumber *number) {
    PyObject *box = ac_get(slots[item.slot]);
    number->bound = box != NULL;
    if (!box) return 1;
    if (item.kind == 'i') return ac_is_int64(box, &number->i);
    if (item.kind == 'u') return ac_is_uint64(box, (unsigned long long *)&number->i);
    if (item.kind == 'b') {
        number->i = box == Py_True;
        return PyBool_Check(box);
    }
    if (item.kind != 'd') return ac_number_flavours.unbox(item.kind, box, number);
    if (!PyFloat_CheckExact(box)) return 0;
    number->d = PyFloat_AS_DOUBLE(box);
    return 1;
}

int ac_number_enter(AcSlot *slots, AcNumber *numbers, const AcLayout *layout) {
    AcNumber trial;
    for (int i = 0; i < layout->count; i++)
        if (!unbox(slots, layout->items[i], &trial)) return 0;
    for (int i = 0; i < layout->count; i++) unbox(slots, layout->items[i], &numbers[i]);
    return 1;
}
