# str objects and the built-in codecs.

from cpython.object cimport PyObject
from libc.stddef cimport wchar_t

cdef extern from "Python.h":
    ctypedef unsigned char Py_UCS1
    ctypedef unsigned short Py_UCS2

    enum:
        PyUnicode_1BYTE_KIND, PyUnicode_2BYTE_KIND, PyUnicode_4BYTE_KIND

    bint PyUnicode_Check(object o)
    bint PyUnicode_CheckExact(object o)
    bint PyUnicode_IS_ASCII(object o)
    Py_ssize_t PyUnicode_GET_LENGTH(object o)
    Py_ssize_t PyUnicode_GetLength(object o) except -1
    int PyUnicode_READY(object o) except -1
    int PyUnicode_KIND(object o)
    void* PyUnicode_DATA(object o)
    Py_UCS1* PyUnicode_1BYTE_DATA(object o)
    Py_UCS2* PyUnicode_2BYTE_DATA(object o)
    Py_UCS4* PyUnicode_4BYTE_DATA(object o)
    Py_UCS4 PyUnicode_MAX_CHAR_VALUE(object o)
    Py_UCS4 PyUnicode_READ(int kind, const void* data, Py_ssize_t index) nogil
    void PyUnicode_WRITE(int kind, void* data, Py_ssize_t index, Py_UCS4 value) nogil
    Py_UCS4 PyUnicode_READ_CHAR(object o, Py_ssize_t index)
    Py_UCS4 PyUnicode_ReadChar(object o, Py_ssize_t index) except? -1
    int PyUnicode_WriteChar(object o, Py_ssize_t index, Py_UCS4 character) except -1
    Py_ssize_t PyUnicode_Fill(object o, Py_ssize_t start, Py_ssize_t length, Py_UCS4 fill_char) except -1
    Py_ssize_t PyUnicode_CopyCharacters(
        object to, Py_ssize_t to_start, object source, Py_ssize_t source_start, Py_ssize_t how_many) except -1

    bint Py_UNICODE_ISSPACE(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISLOWER(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISUPPER(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISTITLE(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISLINEBREAK(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISDECIMAL(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISDIGIT(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISNUMERIC(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISALPHA(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISALNUM(Py_UCS4 ch) nogil
    bint Py_UNICODE_ISPRINTABLE(Py_UCS4 ch) nogil
    Py_UCS4 Py_UNICODE_TOLOWER(Py_UCS4 ch) nogil
    Py_UCS4 Py_UNICODE_TOUPPER(Py_UCS4 ch) nogil
    Py_UCS4 Py_UNICODE_TOTITLE(Py_UCS4 ch) nogil
    int Py_UNICODE_TODECIMAL(Py_UCS4 ch) nogil
    int Py_UNICODE_TODIGIT(Py_UCS4 ch) nogil
    double Py_UNICODE_TONUMERIC(Py_UCS4 ch) nogil

    str PyUnicode_New(Py_ssize_t size, Py_UCS4 maxchar)
    str PyUnicode_FromKindAndData(int kind, const void* buffer, Py_ssize_t size)
    str PyUnicode_FromString(const char* u)
    str PyUnicode_InternFromString(const char* u)
    str PyUnicode_DecodeFSDefault(const char* u)
    str PyUnicode_FromStringAndSize(const char* u, Py_ssize_t size)
    str PyUnicode_DecodeFSDefaultAndSize(const char* u, Py_ssize_t size)
    str PyUnicode_FromFormat(const char* format, ...)
    str PyUnicode_FromOrdinal(int ordinal)
    str PyUnicode_FromObject(object obj)
    str PyUnicode_FromEncodedObject(object obj, const char* encoding, const char* errors)
    str PyUnicode_FromWideChar(const wchar_t* w, Py_ssize_t size)
    void PyUnicode_InternInPlace(PyObject** string)
    Py_ssize_t PyUnicode_AsWideChar(object o, wchar_t* w, Py_ssize_t size) except -1
    wchar_t* PyUnicode_AsWideCharString(object o, Py_ssize_t* size) except NULL
    Py_UCS4* PyUnicode_AsUCS4(object o, Py_UCS4* buffer, Py_ssize_t buflen, int copy_null) except NULL
    Py_UCS4* PyUnicode_AsUCS4Copy(object o) except NULL
    const char* PyUnicode_AsUTF8(object o) except NULL
    const char* PyUnicode_AsUTF8AndSize(object o, Py_ssize_t* size) except NULL

    str PyUnicode_Concat(object left, object right)
    str PyUnicode_Substring(object o, Py_ssize_t start, Py_ssize_t end)
    str PyUnicode_Join(object separator, object seq)
    str PyUnicode_Replace(object o, object substr, object replstr, Py_ssize_t maxcount)
    str PyUnicode_Translate(object o, object table, const char* errors)
    str PyUnicode_Format(object format, object args)
    list PyUnicode_Split(object s, object sep, Py_ssize_t maxsplit)
    list PyUnicode_Splitlines(object s, int keepends)
    Py_ssize_t PyUnicode_Tailmatch(object o, object substr, Py_ssize_t start, Py_ssize_t end, int direction) except -1
    Py_ssize_t PyUnicode_Find(object o, object substr, Py_ssize_t start, Py_ssize_t end, int direction) except -2
    Py_ssize_t PyUnicode_FindChar(object o, Py_UCS4 ch, Py_ssize_t start, Py_ssize_t end, int direction) except -2
    Py_ssize_t PyUnicode_Count(object o, object substr, Py_ssize_t start, Py_ssize_t end) except -1
    bint PyUnicode_Contains(object container, object element) except -1
    bint PyUnicode_IsIdentifier(object o)
    int PyUnicode_Compare(object left, object right) except? -1
    int PyUnicode_CompareWithASCIIString(object o, const char* string)
    object PyUnicode_RichCompare(object left, object right, int op)

    str PyUnicode_Decode(const char* s, Py_ssize_t size, const char* encoding, const char* errors)
    str PyUnicode_DecodeUTF7(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeUTF8(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeLatin1(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeASCII(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeUnicodeEscape(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeRawUnicodeEscape(const char* s, Py_ssize_t size, const char* errors)
    str PyUnicode_DecodeUTF8Stateful(const char* s, Py_ssize_t size, const char* errors, Py_ssize_t* consumed)
    str PyUnicode_DecodeUTF16(const char* s, Py_ssize_t size, const char* errors, int* byteorder)
    str PyUnicode_DecodeUTF32(const char* s, Py_ssize_t size, const char* errors, int* byteorder)
    str PyUnicode_DecodeCharmap(const char* s, Py_ssize_t size, object mapping, const char* errors)
    bytes PyUnicode_AsEncodedString(object o, const char* encoding, const char* errors)
    bytes PyUnicode_AsUTF8String(object o)
    bytes PyUnicode_AsUTF16String(object o)
    bytes PyUnicode_AsUTF32String(object o)
    bytes PyUnicode_AsLatin1String(object o)
    bytes PyUnicode_AsASCIIString(object o)
    bytes PyUnicode_AsUnicodeEscapeString(object o)
    bytes PyUnicode_AsRawUnicodeEscapeString(object o)
    bytes PyUnicode_AsCharmapString(object o, object mapping)
    bytes PyUnicode_EncodeFSDefault(object o)
