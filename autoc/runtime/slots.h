/* A slot holds a variable: an owned reference or nothing, in the form that CPython's frames use. */
#ifndef AC_SLOTS_H
#define AC_SLOTS_H

/* Borrowed; NULL if the slot is empty. */
AC_INLINE PyObject *ac_get(AcSlot slot) { return AC_SLOT_OBJECT(slot); }

/* Drops the reference of a slot that nobody will read again. */
AC_INLINE void ac_drop_slot(AcSlot slot) {
    if (AC_SLOT_IS_COUNTED(slot)) ac_release((PyObject *)slot);
}

/* Steals `value`, which is not NULL, into a slot known to be empty. */
AC_INLINE void ac_put(AcSlot *slot, PyObject *value) { *slot = (AcSlot)value; }

/* Steals `value`, which may be NULL. The old value goes last, since its finaliser may look at the variable. */
AC_INLINE void ac_set(AcSlot *slot, PyObject *value) {
    AcSlot old = *slot;
    *slot = value ? (AcSlot)value : AC_EMPTY;
    ac_drop_slot(old);
}

/* The frame whose variables these are. */
#define AC_FRAME_OF(slots) ((_PyInterpreterFrame *)((char *)(slots) - offsetof(_PyInterpreterFrame, localsplus)))

/* Owned, or NULL; leaves the slot empty. */
AC_INLINE PyObject *ac_take(AcSlot *slot) {
    PyObject *value = ac_get(*slot);
    *slot = AC_EMPTY;
    return value;
}

#endif
