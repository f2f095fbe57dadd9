# The object protocol, and the structs of objects and types.

from cpython.mem cimport PyObject_Free, PyObject_Malloc, PyObject_Realloc
from libc.stdio cimport FILE

cdef extern from "Python.h":
    ctypedef struct PyTypeObject

    ctypedef struct PyObject:
        Py_ssize_t ob_refcnt
        PyTypeObject* ob_type

    ctypedef struct PyVarObject:
        Py_ssize_t ob_size

    ctypedef object (*newfunc)(type, PyObject*, PyObject*)
    ctypedef object (*allocfunc)(type, Py_ssize_t)
    ctypedef object (*unaryfunc)(object)
    ctypedef object (*reprfunc)(object)
    ctypedef object (*getiterfunc)(object)
    ctypedef object (*binaryfunc)(object, object)
    ctypedef object (*getattrofunc)(object, object)
    ctypedef object (*ternaryfunc)(object, object, object)
    ctypedef object (*descrgetfunc)(object, object, object)
    ctypedef object (*richcmpfunc)(object, object, int)
    ctypedef PyObject* (*iternextfunc)(object) except? NULL
    ctypedef int (*inquiry)(object) except -1
    ctypedef int (*descrsetfunc)(object, object, object) except -1
    ctypedef int (*setattrofunc)(object, object, object) except -1
    ctypedef object (*ssizeargfunc)(object, Py_ssize_t)
    ctypedef int (*ssizeobjargproc)(object, Py_ssize_t, object) except -1
    ctypedef int (*objobjproc)(object, object) except -1
    ctypedef int (*objobjargproc)(object, object, object) except -1
    ctypedef int (*initproc)(object, PyObject*, PyObject*) except -1
    ctypedef Py_ssize_t (*lenfunc)(object) except -1
    ctypedef Py_hash_t (*hashfunc)(object) except -1
    ctypedef int (*visitproc)(PyObject*, void*) except -1
    ctypedef int (*traverseproc)(PyObject*, visitproc, void*) except -1
    ctypedef void (*destructor)(PyObject*) noexcept
    ctypedef void (*freefunc)(void*) noexcept

    ctypedef struct PyTypeObject:
        const char* tp_name
        const char* tp_doc
        Py_ssize_t tp_basicsize
        Py_ssize_t tp_itemsize
        Py_ssize_t tp_dictoffset
        Py_ssize_t tp_weaklistoffset
        unsigned long tp_flags
        unsigned int tp_version_tag
        PyTypeObject* tp_base
        PyObject* tp_dict
        PyObject* tp_bases
        PyObject* tp_mro
        newfunc tp_new
        allocfunc tp_alloc
        initproc tp_init
        destructor tp_dealloc
        destructor tp_del
        destructor tp_finalize
        freefunc tp_free
        traverseproc tp_traverse
        inquiry tp_clear
        ternaryfunc tp_call
        hashfunc tp_hash
        reprfunc tp_repr
        reprfunc tp_str
        richcmpfunc tp_richcompare
        getiterfunc tp_iter
        iternextfunc tp_iternext
        getattrofunc tp_getattro
        setattrofunc tp_setattro
        descrgetfunc tp_descr_get
        descrsetfunc tp_descr_set

    enum:
        Py_LT, Py_LE, Py_EQ, Py_NE, Py_GT, Py_GE, Py_PRINT_RAW

    const unsigned long Py_TPFLAGS_BASETYPE
    const unsigned long Py_TPFLAGS_HEAPTYPE
    const unsigned long Py_TPFLAGS_READY
    const unsigned long Py_TPFLAGS_READYING
    const unsigned long Py_TPFLAGS_HAVE_GC
    const unsigned long Py_TPFLAGS_HAVE_FINALIZE
    const unsigned long Py_TPFLAGS_HAVE_VERSION_TAG
    const unsigned long Py_TPFLAGS_VALID_VERSION_TAG
    const unsigned long Py_TPFLAGS_HAVE_VECTORCALL
    const unsigned long Py_TPFLAGS_IS_ABSTRACT
    const unsigned long Py_TPFLAGS_IMMUTABLETYPE
    const unsigned long Py_TPFLAGS_DISALLOW_INSTANTIATION
    const unsigned long Py_TPFLAGS_METHOD_DESCRIPTOR
    const int Py_TPFLAGS_SEQUENCE
    const int Py_TPFLAGS_MAPPING
    const int Py_TPFLAGS_DEFAULT
    const unsigned long Py_TPFLAGS_LONG_SUBCLASS
    const unsigned long Py_TPFLAGS_LIST_SUBCLASS
    const unsigned long Py_TPFLAGS_TUPLE_SUBCLASS
    const unsigned long Py_TPFLAGS_BYTES_SUBCLASS
    const unsigned long Py_TPFLAGS_UNICODE_SUBCLASS
    const unsigned long Py_TPFLAGS_DICT_SUBCLASS
    const unsigned long Py_TPFLAGS_BASE_EXC_SUBCLASS
    const unsigned long Py_TPFLAGS_TYPE_SUBCLASS

    PyTypeObject* Py_TYPE(object o)
    Py_ssize_t Py_SIZE(object o)
    bint Py_IS_TYPE(object o, PyTypeObject* type)
    bint PyObject_TypeCheck(object o, PyTypeObject* type)
    bint PyCallable_Check(object o)
    bint PyObject_IsInstance(object o, object cls) except -1
    bint PyObject_IsSubclass(object o, object cls) except -1
    bint PyObject_IsTrue(object o) except -1
    bint PyObject_Not(object o) except -1
    object PyObject_Type(object o)
    object PyObject_Repr(object o)
    object PyObject_ASCII(object o)
    object PyObject_Str(object o)
    object PyObject_Bytes(object o)
    object PyObject_Dir(object o)
    object PyObject_GetIter(object o)
    object PyObject_GetAIter(object o)
    object PyObject_Format(object obj, object format_spec)
    int PyObject_Print(object o, FILE* fp, int flags) except -1
    int PyObject_AsFileDescriptor(object o) except -1
    Py_hash_t PyObject_Hash(object o) except -1
    Py_hash_t PyObject_HashNotImplemented(object o) except -1
    object PyObject_RichCompare(object o1, object o2, int opid)
    bint PyObject_RichCompareBool(object o1, object o2, int opid) except -1

    bint PyObject_HasAttr(object o, object attr_name)
    bint PyObject_HasAttrString(object o, const char* attr_name)
    object PyObject_GetAttr(object o, object attr_name)
    object PyObject_GenericGetAttr(object o, object attr_name)
    object PyObject_GetAttrString(object o, const char* attr_name)
    int PyObject_SetAttr(object o, object attr_name, object v) except -1
    int PyObject_GenericSetAttr(object o, object attr_name, object v) except -1
    int PyObject_SetAttrString(object o, const char* attr_name, object v) except -1
    int PyObject_DelAttr(object o, object attr_name) except -1
    int PyObject_DelAttrString(object o, const char* attr_name) except -1
    object PyObject_GenericGetDict(object o, void* context)

    Py_ssize_t PyObject_Length(object o) except -1
    Py_ssize_t PyObject_Size(object o) except -1
    Py_ssize_t PyObject_LengthHint(object o, Py_ssize_t default) except -1
    object PyObject_GetItem(object o, object key)
    int PyObject_SetItem(object o, object key, object v) except -1
    int PyObject_DelItem(object o, object key) except -1

    object PyObject_Call(object callable_object, object args, object kw)
    object PyObject_CallObject(object callable_object, object args)
    object PyObject_CallNoArgs(object callable_object)
    object PyObject_CallOneArg(object callable_object, object arg)
    object PyObject_CallFunction(object callable_object, const char* format, ...)
    object PyObject_CallFunctionObjArgs(object callable_object, ...)
    object PyObject_CallMethod(object o, const char* name, const char* format, ...)
    object PyObject_CallMethodNoArgs(object o, object name)
    object PyObject_CallMethodOneArg(object o, object name, object arg)
    object PyObject_CallMethodObjArgs(object o, object name, ...)
    object PyObject_Vectorcall(object callable_object, PyObject* const* args, size_t nargsf, PyObject* kwnames)
    object PyObject_VectorcallMethod(object name, PyObject* const* args, size_t nargsf, PyObject* kwnames)

    void PyObject_GC_Track(void* op)
    void PyObject_GC_UnTrack(void* op)
    bint PyObject_GC_IsTracked(object o)
    int PyObject_GenericSetDict(object o, object value, void* context) except -1
