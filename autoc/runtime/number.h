/* Unboxed variables. While a number is bound it holds its variable's value, and the variable's slot is only a cache of
 * a box: empty, stale or current. */
#ifndef AC_NUMBER_H
#define AC_NUMBER_H

typedef struct {
    union {
        int64_t i; /* also a bool, as 0 or 1 */
        double d;
    };
    char bound;
    uint8_t flavour; /* for the kinds of flavour.h */
} AcNumber;

typedef struct {
    uint16_t slot;
    char kind; /* 'i', 'd', 'b', 'u' for an unsigned int, or a kind of flavour.h */
} AcNumberSlot;

typedef struct {
    int count;
    const AcNumberSlot *items;
} AcLayout;

/* Makes the slot of each bound number current. Keeps a pending exception; -1 for MemoryError. */
AC_API int ac_number_sync(AcSlot *slots, AcNumber *numbers, const AcLayout *layout);

/* Syncs, then unbinds every number: the slots hold the variables again. */
AC_API int ac_number_leave(AcSlot *slots, AcNumber *numbers, const AcLayout *layout);

/* Unboxes the variables and returns 1 if each is empty or exactly of its kind; else returns 0, changing nothing. */
AC_API int ac_number_enter(AcSlot *slots, AcNumber *numbers, const AcLayout *layout);

AC_API PyObject *ac_number_box(char kind, const AcNumber *number);

/* Set by the part `flavour`, which every module with such numbers loads. */
typedef struct {
    PyObject *(*box)(char kind, const AcNumber *number);
    int (*unbox)(char kind, PyObject *o, AcNumber *number);
} AcFlavourHooks;
AC_API AcFlavourHooks ac_number_flavours;

/* Like ac_box_variable_int. */
AC_API PyObject *ac_number_box_flavoured(AcSlot *slot, char kind, const AcNumber *number);
AC_API PyObject *ac_number_box_unsigned(AcSlot *slot, uint64_t value);

/* Puts a new box in the slot and returns another reference to it. */
AC_API PyObject *ac_number_rebox_int(AcSlot *slot, int64_t value);
AC_API PyObject *ac_number_rebox_float(AcSlot *slot, double value);

/* A new reference to a variable's box: the same object for as long as the value stays the same. */
AC_INLINE PyObject *ac_box_variable_int(AcSlot *slot, int64_t value) {
    PyObject *box = ac_get(*slot);
    int64_t cached;
    if (box && ac_is_int64(box, &cached) && cached == value) return Py_NewRef(box);
    return ac_number_rebox_int(slot, value);
}

AC_INLINE PyObject *ac_box_variable_float(AcSlot *slot, double value) {
    PyObject *box = ac_get(*slot);
    if (box && PyFloat_CheckExact(box)) {
        double *cached = &((PyFloatObject *)box)->ob_fval;
        if (Py_REFCNT(box) == 1) {
            *cached = value;
            return Py_NewRef(box);
        }
        if (__builtin_memcmp(cached, &value, sizeof value) == 0) return Py_NewRef(box);
    }
    return ac_number_rebox_float(slot, value);
}

#endif
