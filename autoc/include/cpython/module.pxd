# Modules and importing.

from cpython.object cimport PyObject

cdef extern from "Python.h":
    object PyImport_Import(object name)
    object PyImport_ImportModule(const char* name)
    object PyImport_ImportModuleEx(const char* name, object globals, object locals, object fromlist)
    object PyImport_ImportModuleLevel(const char* name, object globals, object locals, object fromlist, int level)
    object PyImport_ReloadModule(object m)
    object PyImport_ExecCodeModule(const char* name, object co)
    PyObject* PyImport_AddModule(const char* name) except NULL
    PyObject* PyImport_GetModuleDict()
    long PyImport_GetMagicNumber() except -1
    int PyImport_ImportFrozenModule(const char* name) except -1

    bint PyModule_Check(object p)
    bint PyModule_CheckExact(object p)
    object PyModule_New(const char* name)
    object PyModule_NewObject(object name)
    PyObject* PyModule_GetDict(object module) except NULL
    const char* PyModule_GetName(object module) except NULL
    object PyModule_GetNameObject(object module)
    object PyModule_GetFilenameObject(object module)
    void* PyModule_GetState(object module) except? NULL
    int PyModule_AddObjectRef(object module, const char* name, object value) except -1
    int PyModule_AddIntConstant(object module, const char* name, long value) except -1
    int PyModule_AddStringConstant(object module, const char* name, const char* value) except -1

    # On success this steals a reference to `value`, which the caller provides with Py_INCREF.
    int PyModule_AddObject(object module, const char* name, object value) except -1
