# The commonly used parts of the C API under one name.

# In all of this package, a result of type `object` is a new reference and NULL raises; a `PyObject*` is left to the
# caller, and is borrowed unless its comment says otherwise. Functions that an older Python lacks are back-ported.

from cpython.bool cimport *
from cpython.buffer cimport *
from cpython.bytearray cimport *
from cpython.bytes cimport *
from cpython.contextvars cimport *
from cpython.dict cimport *
from cpython.exc cimport *
from cpython.float cimport *
from cpython.function cimport *
from cpython.getargs cimport *
from cpython.iterator cimport *
from cpython.list cimport *
from cpython.long cimport *
from cpython.mapping cimport *
from cpython.mem cimport *
from cpython.method cimport *
from cpython.module cimport *
from cpython.number cimport *
from cpython.object cimport *
from cpython.pycapsule cimport *
from cpython.pystate cimport *
from cpython.pythread cimport *
from cpython.ref cimport *
from cpython.sequence cimport *
from cpython.set cimport *
from cpython.tuple cimport *
from cpython.type cimport *
from cpython.unicode cimport *
from cpython.version cimport *
from cpython.weakref cimport *

# By name, so that `complex` keeps its built-in meaning.
from cpython.complex cimport (
    Py_complex, PyComplex_AsCComplex, PyComplex_Check, PyComplex_CheckExact, PyComplex_FromCComplex,
    PyComplex_FromDoubles, PyComplex_ImagAsDouble, PyComplex_RealAsDouble,
)
