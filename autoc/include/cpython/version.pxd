# The version of Python that the module is compiled for.

cdef extern from "Python.h":
    enum:
        PY_MAJOR_VERSION, PY_MINOR_VERSION, PY_MICRO_VERSION, PY_VERSION_HEX, PY_RELEASE_LEVEL, PY_RELEASE_SERIAL
        PY_RELEASE_LEVEL_ALPHA, PY_RELEASE_LEVEL_BETA, PY_RELEASE_LEVEL_GAMMA, PY_RELEASE_LEVEL_FINAL

    const char* PY_VERSION "((const char *)PY_VERSION)"
