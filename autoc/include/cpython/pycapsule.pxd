# Capsules: C pointers inside Python objects.

cdef extern from "Python.h":
    ctypedef void (*PyCapsule_Destructor)(object capsule) noexcept

    bint PyCapsule_CheckExact(object o)
    bint PyCapsule_IsValid(object capsule, const char* name)
    object PyCapsule_New(void* pointer, const char* name, PyCapsule_Destructor destructor)
    void* PyCapsule_Import(const char* name, int no_block) except NULL
    void* PyCapsule_GetPointer(object capsule, const char* name) except NULL
    PyCapsule_Destructor PyCapsule_GetDestructor(object capsule) except? NULL
    const char* PyCapsule_GetName(object capsule) except? NULL
    void* PyCapsule_GetContext(object capsule) except? NULL
    int PyCapsule_SetPointer(object capsule, void* pointer) except -1
    int PyCapsule_SetDestructor(object capsule, PyCapsule_Destructor destructor) except -1
    int PyCapsule_SetName(object capsule, const char* name) except -1
    int PyCapsule_SetContext(object capsule, void* context) except -1
