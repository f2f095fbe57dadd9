/* The type of deques is not exported, so it is known by the first instance that comes along. */
#include "autoc.h"

int ac_deques_recognise(PyObject *o) {
    enum { SIZE = sizeof(AcDeque) + 18 * sizeof(void *) }; /* with spare blocks, their count and weak references */
    PyTypeObject *type = Py_TYPE(o);
    if (type->tp_basicsize != SIZE || !(type->tp_flags & Py_TPFLAGS_IMMUTABLETYPE) ||
        strcmp(type->tp_name, "collections.deque"))
        return 0;
    ac_convert_deque_type = (PyTypeObject *)Py_NewRef(type);
    return 1;
}

PyObject *ac_deques_call(PyObject *self, int adds, int at_left, PyObject *item) {
    static const char *const names[2][2] = {{"pop", "popleft"}, {"append", "appendleft"}};
    static PyObject *methods[2][2];
    return ac_call_method(&methods[adds][at_left], names[adds][at_left], self, item, NULL);
}
