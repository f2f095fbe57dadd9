/* The variables of the Cython language, which has no interpreter frames to keep them in. */
#ifndef AC_SCOPE_H
#define AC_SCOPE_H

/* A cell for a captured C variable: it holds `size` zeroed bytes, aligned like any allocation. */
AC_API PyObject *ac_scope_cell(size_t size);
AC_INLINE void *ac_cell_storage(PyObject *cell) { return ((PyBytesObject *)((PyCellObject *)cell)->ob_ref)->ob_sval; }

/* An object that owns `size` bytes and calls `dispose`, once that is set, as it dies. A cell may hold one instead of
 * bytes, since its storage is where theirs is. */
typedef struct {
    PyObject_VAR_HEAD
    void (*dispose)(void *storage);
    char storage[1];
} AcBox;
AC_API PyObject *ac_scope_box(size_t size);
AC_INLINE void *ac_box_storage(PyObject *box) { return ((AcBox *)box)->storage; }

/* names["__annotations__"][name] = annotation; `names` is any mapping. */
AC_API int ac_scope_annotate(PyObject *names, PyObject *name, PyObject *annotation);

/* dir(), given locals(). */
AC_API PyObject *ac_scope_sorted_keys(PyObject *names);

/* function(source, globals, locals) for eval or exec. The caller's own namespaces stand in when `globals` is None. */
AC_API PyObject *ac_scope_evaluate(PyObject *function, PyObject *source, PyObject *globals, PyObject *locals,
                                   PyObject *own_globals, PyObject *own_locals);

/* Makes a native function one that never binds as a method, as the directive binding=False asks. */
AC_API int ac_scope_never_bind(PyObject *function);

#endif
