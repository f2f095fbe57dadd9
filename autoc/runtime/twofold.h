/* A `__doc__` or `__module__` that is an attribute of the instances, while the class keeps its own. */
#ifndef AC_TWOFOLD_H
#define AC_TWOFOLD_H

/* Makes `descriptor` serve the instances and `own`, a str or None, the class. */
AC_API AC_COLD PyObject *ac_twofold_new(PyObject *descriptor, PyObject *own);

#endif
