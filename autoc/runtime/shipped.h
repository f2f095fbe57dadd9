/* The two steps of importing a module that was built for a wheel. Its init function's file has a copy of this text. */
#include <marshal.h>

#pragma GCC visibility push(hidden)
PyObject *ac_shipped_create(PyObject *spec, PyModuleDef *definition);
/* `paths` is a marshalled tuple of the files that tracebacks name. */
int ac_shipped_execute(PyObject *module, const char *paths, Py_ssize_t size);
#pragma GCC visibility pop
