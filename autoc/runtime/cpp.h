/* What generated C++ needs, in C++11. Only modules that use C++ classes or exceptions include it.
 *
 * A generated function declares everything at its top, since it jumps about with goto. So each C++ object lives in a
 * `Held`, which is filled and emptied where the source says, and at the latest when the function ends. */
#ifndef AC_CPP_H
#define AC_CPP_H

#include <ios>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <typeinfo>
#include <utility>

/* A `cdef class` may hold any C++ object. It has no virtual base, so the offsets of its members are constant. */
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

#define AC_CPP_INLINE inline __attribute__((always_inline))

namespace autoc {

template <class T> using Bare = typename std::remove_cv<typename std::remove_reference<T>::type>::type;

template <class T> AC_CPP_INLINE T &&move(T &value) { return static_cast<T &&>(value); }

/* The conversion that C++ would make by itself, so never through an explicit constructor. */
template <class T> AC_CPP_INLINE T implicitly(T value) { return value; }

template <class T> void destroy(T &value) { value.~T(); }
template <class T, size_t N> void destroy(T (&items)[N]) {
    for (size_t i = N; i--;) autoc::destroy(items[i]);
}

/* Laid out like std::optional. Zeroed memory is an empty one. */
template <class T> struct Held {
    union { Bare<T> value; };
    bool full;

    AC_CPP_INLINE Held() : full(false) {}
    Held(const Held &other) : full(false) { *this = other; }
    AC_CPP_INLINE ~Held() { drop(); }

    Held &operator=(const Held &other) {
        if (other.full) assign(other.value);
        else drop();
        return *this;
    }

    AC_CPP_INLINE void drop() {
        typedef Bare<T> Value;
        if (full) full = false, value.~Value();
    }

    /* Where to construct the next value. */
    AC_CPP_INLINE void *room() { return drop(), __builtin_addressof(value); }

    template <class U> void assign(U &&given) {
        if (full) replace(static_cast<U &&>(given), std::is_assignable<Bare<T> &, U &&>());
        else ::new (room()) Bare<T>(static_cast<U &&>(given)), full = true;
    }

  private:
    template <class U> void replace(U &&given, std::true_type) { value = static_cast<U &&>(given); }
    template <class U> void replace(U &&given, std::false_type) {
        Bare<T> made(static_cast<U &&>(given)); /* it may be a part of the old value */
        ::new (room()) Bare<T>(autoc::move(made)), full = true;
    }
};

/* ---- References ---- */

/* Holds a result of any type, even a reference. */
template <class T> struct Returned { T value; };

/* Keeps a result that was declared as a reference, but is a value or a proxy. */
struct Spare {
    void *value = nullptr;
    void (*dispose)(void *) = nullptr;
    AC_CPP_INLINE ~Spare() { if (value) dispose(value); }
};

template <class T> void dispose_of(void *value) { delete static_cast<T *>(value); }
template <class T, class U> T *keep(U &&given, Spare &spare) {
    T *made = new T(static_cast<U &&>(given));
    if (spare.value) spare.dispose(spare.value);
    return spare.value = made, spare.dispose = dispose_of<T>, made;
}
template <class T, class U> AC_CPP_INLINE T *keep(U &&given, T &spare) { return &(spare = (T)given); }

/* Whether an object of type U can be read and written as the T that it was declared as. */
template <class T, class U, bool = std::is_scalar<T>::value && std::is_scalar<U>::value>
struct Passes : std::is_convertible<U *, T *> {};
template <class T, class U> struct Passes<T, U, true>
    : std::integral_constant<bool, sizeof(T) == sizeof(U) &&
                                       std::is_floating_point<T>::value == std::is_floating_point<U>::value> {};
template <class K, class V> struct Passes<std::pair<K, V>, std::pair<const K, V>, false> : std::true_type {};

template <class T, class U, class S> AC_CPP_INLINE T *refer(U &given, S &, std::true_type) {
    return (T *)__builtin_addressof(given);
}
template <class T, class U, class S> AC_CPP_INLINE T *refer(U &&given, S &spare, std::false_type) {
    return keep<T>(static_cast<U &&>(given), spare);
}
template <class T, class U, class S> AC_CPP_INLINE T *address(U &&given, S &spare) {
    typedef std::integral_constant<bool, std::is_lvalue_reference<U>::value && Passes<Bare<T>, Bare<U>>::value> Direct;
    return refer<Bare<T>>(static_cast<U &&>(given), spare, Direct());
}

/* The result of a function that returns a reference. After a failure, which callers check first, it is no object. */
template <class T> struct Result {
    T *target = (T *)alignof(max_align_t);
    void operator=(T &value) { target = __builtin_addressof(value); }
    operator T &() { return *target; }
};

/* The type of a template argument that the source left to its default. */
template <int N, class First, class... Rest> struct Nth : Nth<N - 1, Rest...> {};
template <class First, class... Rest> struct Nth<0, First, Rest...> { typedef First type; };
template <int N, class Instance> struct Argument;
template <int N, template <class...> class Template, class... All>
struct Argument<N, Template<All...>> : Nth<N, All...> {};

/* ---- Vectors of plain values ---- */

template <class Vector> AC_COLD __attribute__((noinline)) void grow_by(Vector &items, typename Vector::value_type item) {
    items.push_back(item);
}

/* push_back, with the growing out of the caller's loop, and an item that needs no address. */
template <class Vector> AC_CPP_INLINE void append(Vector &items, typename Vector::value_type item) {
    if (ac_likely(items.data() + items.size() != items.data() + items.capacity())) items.push_back(item);
    else grow_by(items, item);
}

template <class T> AC_CPP_INLINE bool can_hold(int64_t number) {
    return std::is_floating_point<T>::value || ((int64_t)(T)number == number && (number >= 0 || (T)-1 < (T)0));
}

/* A Python int becomes any floating type by way of a double. */
template <class T> AC_CPP_INLINE T from_integer(int64_t number) {
    return std::is_floating_point<T>::value ? (T)(double)number : (T)number;
}

template <class Vector> bool fill_from_range(Vector &items, AcRange *range) {
    typedef typename Vector::value_type Item;
    if (!ac_is_small_range(range)) return false;
    int64_t start = ac_compact_value(range->start), step = ac_compact_value(range->step);
    int64_t count = ac_compact_value(range->length);
    if (!can_hold<Item>(start) || !can_hold<Item>(start + (count - 1) * step)) return false;
    Vector(count).swap(items);
    for (Item &item : items) item = from_integer<Item>(start), start += step;
    return true;
}

/* Fills an empty vector from a list, tuple or range of exact numbers that fit, which takes no references and runs no
 * Python code. For anything else it is false, and the vector stays empty. */
template <bool takes_floats, class Vector> bool fill_with_numbers(Vector &items, PyObject *source) {
    typedef typename Vector::value_type Item;
    if (PyRange_Check(source)) return fill_from_range(items, (AcRange *)source);
    if (!PyList_CheckExact(source) && !PyTuple_CheckExact(source)) return false;
    Vector(Py_SIZE(source)).swap(items);
    PyObject **given = PySequence_Fast_ITEMS(source);
    for (Item &item : items) {
        PyObject *o = *given++;
        int64_t number;
        if (takes_floats && PyFloat_CheckExact(o)) item = (Item)PyFloat_AS_DOUBLE(o);
        else if (!ac_is_int64(o, &number) || !can_hold<Item>(number)) return items.clear(), false;
        else item = from_integer<Item>(number);
    }
    return true;
}

/* ---- Exceptions. These are called in a catch block, with or without the GIL. ---- */

struct WithGil {
    PyGILState_STATE before = PyGILState_Ensure();
    ~WithGil() { PyGILState_Release(before); }
};

struct Thrown {
    PyObject *type;
    const char *message; /* NULL if it is no std::exception */
};

AC_UNOPTIMISED inline Thrown thrown() {
    try { throw; }
#ifdef __GLIBCXX__
    catch (__cxxabiv1::__forced_unwind &) { throw; } /* the thread is ending */
#endif
    catch (const std::bad_alloc &error) { return {PyExc_MemoryError, error.what()}; }
    catch (const std::bad_cast &error) { return {PyExc_TypeError, error.what()}; }
    catch (const std::bad_typeid &error) { return {PyExc_TypeError, error.what()}; }
    catch (const std::domain_error &error) { return {PyExc_ValueError, error.what()}; }
    catch (const std::invalid_argument &error) { return {PyExc_ValueError, error.what()}; }
    catch (const std::ios_base::failure &error) { return {PyExc_OSError, error.what()}; }
    catch (const std::out_of_range &error) { return {PyExc_IndexError, error.what()}; }
    catch (const std::overflow_error &error) { return {PyExc_OverflowError, error.what()}; }
    catch (const std::range_error &error) { return {PyExc_ArithmeticError, error.what()}; }
    catch (const std::underflow_error &error) { return {PyExc_ArithmeticError, error.what()}; }
    catch (const std::exception &error) { return {PyExc_RuntimeError, error.what()}; }
    catch (...) { return {PyExc_RuntimeError, nullptr}; }
}

/* Raises `type`, or else the Python exception that matches. One that C++ code has set already is left as it is. */
AC_COLD AC_UNOPTIMISED inline void translate(PyObject *type = nullptr) {
    Thrown error = thrown();
    WithGil gil;
    if (PyErr_Occurred()) return;
    if (type && !error.message) PyErr_SetNone(type);
    else PyErr_Format(type ? type : error.type, "%s", error.message ? error.message : "Unknown exception");
}

/* Raises the class that a global of the module names. */
AC_COLD inline void translate(PyObject *globals, const char *name) {
    thrown();
    WithGil gil;
    if (PyObject *type = PyDict_GetItemString(globals, name)) translate(type);
    else PyErr_Format(PyExc_NameError, "name '%s' is not defined", name);
}

template <class Handler> AC_COLD void translate_with(Handler handler) {
    thrown();
    WithGil gil;
    try { handler(); } catch (...) { translate(); }
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_RuntimeError, "the handler of a C++ exception raised nothing");
}

/* ---- Objects inside Python objects ---- */

template <class T> struct Whole { T value; }; /* so that an array is made like any other value */

inline void construct_all() {}
template <class T, class... Rest> void construct_all(T &first, Rest &...rest) {
    ::new ((void *)__builtin_addressof(first)) Whole<T>;
    try { construct_all(rest...); } catch (...) { autoc::destroy(first); throw; }
}

inline void destroy_all() {}
template <class T, class... Rest> void destroy_all(T &first, Rest &...rest) {
    destroy_all(rest...);
    autoc::destroy(first);
}

template <class T> void destroy_at(void *value) { autoc::destroy(*static_cast<T *>(value)); }

/* A Python object that holds a new T, which ac_box_storage finds. */
template <class T> PyObject *new_box() {
    PyObject *box = ac_scope_box(sizeof(T));
    if (!box) return nullptr;
    try { ::new (ac_box_storage(box)) Whole<T>; } catch (...) { return Py_DECREF(box), translate(), nullptr; }
    ((AcBox *)box)->dispose = destroy_at<T>;
    return box;
}

/* A Python object as a member of a class that the source defines. C++ code may copy or destroy it on any thread. */
struct Owned {
    PyObject *object;

    Owned(PyObject *given = Py_None) : object(given) { WithGil gil; Py_INCREF(object); }
    Owned(const Owned &other) : Owned(other.object) {}
    ~Owned() { if (Py_IsInitialized()) { WithGil gil; Py_DECREF(object); } }
    Owned &operator=(Owned other) { return std::swap(object, other.object), *this; }
    operator PyObject *() const { return object; }
};

/* Runs a __dealloc__ of such a class, which may happen while an exception is on its way out. */
template <class Body> void finalise(Body body, bool needs_gil) {
    if (!needs_gil) return (void)body();
    if (!Py_IsInitialized()) return;
    WithGil gil;
    PyObject *pending = ac_take_exception();
    body();
    ac_give_exception(pending);
}

} // namespace autoc

#endif
