/* Objects made from the memory of dead ones, and the collector's list of young objects. */
#ifndef AC_POOLS_H
#define AC_POOLS_H

enum { AC_POOLED_LENGTH = 32 }; /* of a str or bytes, and the capacity of a list */

/* The two words before an object that the collector can know. The low bits of `previous` are flags. */
typedef struct { uintptr_t next, previous; } AcLinks;

AC_API AcLinks *ac_convert_youngest; /* the head of the youngest generation */
AC_API PyObject *ac_convert_latin1[256];
AC_API PyObject *ac_convert_no_items; /* the empty tuple */

AC_API PyObject *ac_convert_tuple(Py_ssize_t count, PyObject *const *items); /* steals the items, also on error */
AC_API PyObject *ac_convert_tuple_of_list(PyObject *list);                   /* PyList_AsTuple */
AC_API PyObject *ac_convert_new_list(Py_ssize_t capacity);                   /* empty */
AC_API PyObject *ac_convert_cell(PyObject *value);                           /* PyCell_New */
AC_API int ac_convert_append(PyObject *list, PyObject *item);                /* PyList_Append */
AC_API PyObject *ac_convert_bytes(const void *data, Py_ssize_t size);        /* PyBytes_FromStringAndSize */
AC_API PyObject *ac_convert_new_dict(void);                                  /* PyDict_New */
/* Makes room for strs in an empty dict that has none, if that needs no new memory. */
AC_API void ac_convert_give_table(PyObject *dict);

/* Frees what waits in the pools, for whoever counts blocks of memory. */
AC_API AC_COLD void ac_convert_drain(void);

AC_INLINE PyObject *ac_new_list(Py_ssize_t capacity) { return ac_convert_new_list(capacity); }

AC_INLINE PyObject *ac_character(Py_UCS4 code) {
    return ac_likely(code < 256) ? Py_NewRef(ac_convert_latin1[code]) : ac_convert_character(code);
}

enum { AC_LEAST_LOG2_SIZE = 3, AC_LEAST_USABLE = 5 }; /* of a dict's table */

AC_INLINE int ac_is_small_table(AcKeys *keys) {
    return keys->log2_size == AC_LEAST_LOG2_SIZE && keys->kind == AC_KEYS_UNICODE;
}

AC_INLINE AcEntry *ac_small_entries(AcKeys *keys) {
    return (AcEntry *)((char *)(keys + 1) + (1 << AC_LEAST_LOG2_SIZE));
}

/* The keys that all new and cleared dicts share. */
AC_INLINE int ac_is_no_table(AcKeys *keys) { return !keys->log2_size && keys->kind == AC_KEYS_UNICODE; }

/* The hash comes just before the bytes, in a field whose name is deprecated. */
AC_INLINE void ac_forget_bytes_hash(PyObject *bytes) { ((Py_hash_t *)PyBytes_AS_STRING(bytes))[-1] = -1; }

AC_INLINE AcLinks *ac_links(PyObject *o) { return (AcLinks *)o - 1; }

/* Whether `o` can be part of a cycle, by the rule with which the collector forgets tuples. */
AC_INLINE int ac_may_cycle(PyObject *o) {
    return Py_TYPE(o)->tp_flags & Py_TPFLAGS_HAVE_GC && (!PyTuple_CheckExact(o) || ac_links(o)->next);
}

/* From 3.14 the collector also keeps counts, in ways that change between releases, so it has to be called. */
AC_INLINE PyObject *ac_tracked(PyObject *o) {
    if (AC_SINCE(14)) {
        PyObject_GC_Track(o);
        return o;
    }
    AcLinks *links = ac_links(o), *head = ac_convert_youngest, *last = (AcLinks *)head->previous;
    last->next = head->previous = (uintptr_t)links;
    links->previous = (links->previous & 3) | (uintptr_t)last;
    links->next = (uintptr_t)head;
    return o;
}

AC_INLINE void ac_untrack(PyObject *o) {
    AcLinks *links = ac_links(o), *next = (AcLinks *)links->next;
    if (!next) return;
    if (AC_SINCE(14)) return PyObject_GC_UnTrack(o);
    uintptr_t previous = links->previous & ~(uintptr_t)3;
    ((AcLinks *)previous)->next = (uintptr_t)next;
    next->previous = (next->previous & 3) | previous;
    links->next = 0;
    links->previous &= 1; /* whether it has been finalised */
}

/* memcpy for a few bytes, which a call would outweigh. Returns the end of the copy. */
AC_INLINE unsigned char *ac_copy(unsigned char *out, const unsigned char *in, size_t size) {
    if (size > 16) {
        memcpy(out, in, size);
    } else if (size >= 8) {
        memcpy(out, in, 8);
        memcpy(out + size - 8, in + size - 8, 8);
    } else if (size >= 4) {
        memcpy(out, in, 4);
        memcpy(out + size - 4, in + size - 4, 4);
    } else if (size) {
        out[0] = in[0];
        out[size / 2] = in[size / 2];
        out[size - 1] = in[size - 1];
    }
    return out + size;
}

AC_INLINE void ac_copy_pointers(PyObject **out, PyObject *const *in, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++) {
        out[i] = in[i];
        AC_KEEP_LOOP;
    }
}

#endif
