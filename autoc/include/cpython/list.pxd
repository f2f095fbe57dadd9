# list objects.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    """
    #if PY_VERSION_HEX >= 0x030D0000
    #define autoc_PyList_GetItemRef PyList_GetItemRef
    #else
    #define autoc_PyList_GetItemRef(list, index) Py_XNewRef(PyList_GetItem(list, index))
    #endif
    #define autoc_PyList_Extend(list, items) PyList_SetSlice(list, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, items)
    #define autoc_PyList_Clear(list) PyList_SetSlice(list, 0, PY_SSIZE_T_MAX, NULL)
    """
    bint PyList_Check(object p)
    bint PyList_CheckExact(object p)
    list PyList_New(Py_ssize_t len)
    Py_ssize_t PyList_Size(object p) except -1
    Py_ssize_t PyList_GET_SIZE(object p)
    PyObject* PyList_GetItem(object p, Py_ssize_t index) except NULL
    PyObject* PyList_GET_ITEM(object p, Py_ssize_t index)
    object PyList_GetItemRef "autoc_PyList_GetItemRef"(object p, Py_ssize_t index)
    int PyList_Insert(object p, Py_ssize_t index, object item) except -1
    int PyList_Append(object p, object item) except -1
    int PyList_Extend "autoc_PyList_Extend"(object p, object iterable) except -1
    int PyList_Clear "autoc_PyList_Clear"(object p) except -1
    list PyList_GetSlice(object p, Py_ssize_t low, Py_ssize_t high)
    int PyList_SetSlice(object p, Py_ssize_t low, Py_ssize_t high, object itemlist) except -1
    int PyList_Sort(object p) except -1
    int PyList_Reverse(object p) except -1
    tuple PyList_AsTuple(object p)

    # These steal a reference to `item`, which the caller provides with Py_INCREF, as existing code does.
    int PyList_SetItem(object p, Py_ssize_t index, object item) except -1
    void PyList_SET_ITEM(object p, Py_ssize_t index, object item)
