# The codec registry.

cdef extern from "Python.h":
    int PyCodec_Register(object search_function) except -1
    int PyCodec_Unregister(object search_function) except -1
    bint PyCodec_KnownEncoding(const char* encoding)
    object PyCodec_Encode(object o, const char* encoding, const char* errors)
    object PyCodec_Decode(object o, const char* encoding, const char* errors)
    object PyCodec_Encoder(const char* encoding)
    object PyCodec_Decoder(const char* encoding)
    object PyCodec_IncrementalEncoder(const char* encoding, const char* errors)
    object PyCodec_IncrementalDecoder(const char* encoding, const char* errors)
    object PyCodec_StreamReader(const char* encoding, object stream, const char* errors)
    object PyCodec_StreamWriter(const char* encoding, object stream, const char* errors)
    int PyCodec_RegisterError(const char* name, object error) except -1
    object PyCodec_LookupError(const char* name)
    object PyCodec_StrictErrors(object exc)
    object PyCodec_IgnoreErrors(object exc)
    object PyCodec_ReplaceErrors(object exc)
    object PyCodec_XMLCharRefReplaceErrors(object exc)
    object PyCodec_BackslashReplaceErrors(object exc)
    object PyCodec_NameReplaceErrors(object exc)
