/* Kernels: Python functions that touch only numbers and buffers, and so run without the GIL.
 *
 * Whatever a kernel cannot do itself, such as overflow or raise, is a *miss*. It then stores its variables in a
 * suspension and returns, and so do its callers. autoc.tasks.resumption finishes them all in Python. */
#ifndef AC_KERNEL_H
#define AC_KERNEL_H

#include "tasks.h"

/* A tag says which class a number has in Python. Above these it is the format letter of a narrow NumPy integer. */
enum { AC_PENDING = -2, AC_MISSED, AC_PLAIN, AC_NUMPY, AC_WHOLE /* an int, held as a double */ };

/* `bits` is an int64 or a double; when AC_MISSED, an AcSuspension; when AC_PENDING, an AcChild. */
typedef struct {
    int64_t bits, tag;
} AcValue;

enum { AC_BUFFER_AXES = 3 };

/* A variable has its address, and a start and a length along the first axis. */
typedef struct {
    char *data;
    int64_t shape[AC_BUFFER_AXES], strides[AC_BUFFER_AXES];
    int format; /* one of bBhHiIqQfd */
    int tag;    /* of its items */
    int is_writable, is_view; /* a slice of a view shares its memory */
    Py_buffer exported;
} AcBuffer;

typedef struct {
    AcValue *items;
    int64_t size, capacity;
    AcValue first[16];
} AcList;

typedef AcValue (*AcKernel)(AcTaskWorker *worker, const int64_t *words);
typedef struct AcChild AcChild;
typedef struct AcSuspension AcSuspension;

typedef struct {
    AcJob job;
    AcValue result;
    AcKernel kernel;
    AcWayIn *way;
    PyObject *resumptions, *globals_dict;
    PyObject *things; /* by address, the objects that words refer to; NULL until there is one */
    AcSuspension *suspensions;
    int is_out_of_memory, buffer_count;
    char returns;
    AcBuffer *buffers;
    int64_t *words; /* the arguments */
    int64_t globals[];
} AcKernelJob;

/* The letters of `parameters` are i, d and b for numbers, f for a function, and for a buffer v, then i or d, then the
 * number of axes. `returns` is one of those for numbers, or n for None. */
typedef struct {
    const char *parameters;
    char returns;
    AcKernel kernel;
} AcVariant;

/* What a global name must mean. `kind` is a number's letter, or f for a function of the module, m for one of `math`,
 * and o for the original builtin. */
typedef struct {
    char kind;
    int index; /* among the job's globals, or the caller's functions */
    const char *name, *attribute, *meaning;
    PyObject *key, *attribute_key;
} AcAssumption;

/* The way from Python into the kernels of one function. Both arrays end with zeros. */
struct AcWayIn {
    const AcVariant *variants;
    AcAssumption *assumptions;
    int global_count;
    int debt; /* grows with each miss */
};

/* Both give the new first of a function's children. Without memory, an offer gives NULL. */
AC_API AcChild *ac_kernel_offer(AcTaskWorker *worker, AcChild *children, AcKernel kernel, const int64_t *words,
                                int count);
AC_API AC_COLD AcChild *ac_kernel_adopt(AcTaskWorker *worker, AcChild *children, int64_t suspension);
AC_API int ac_kernel_is_crowded(const AcChild *children);

/* Waits for one; and for all, telling whether none has missed. */
AC_API AcValue ac_kernel_get(AcTaskWorker *worker, int64_t child);
AC_API int ac_kernel_join(AcTaskWorker *worker, AcChild *children);
AC_API void ac_kernel_settle(AcTaskWorker *worker, AcList *tasks);
AC_API void ac_kernel_release(AcChild *children);

/* Takes over the children. `layout` has a letter for each variable: w for a word, h for the two of a task, and l
 * for the address of a list. */
AC_API AC_COLD AcValue ac_kernel_suspend(AcTaskWorker *worker, int site, AcChild *children, int64_t callee,
                                         const char *layout, const int64_t *words);

/* 0 if the kernel must miss. */
AC_API AC_COLD int ac_kernel_poll(AcTaskWorker *worker);
AC_API int ac_kernel_grow(AcList *list, int64_t capacity);
AC_API int ac_kernel_copy(const AcBuffer *target, int64_t target_start, int64_t target_length, const AcBuffer *source,
                          int64_t source_start, int64_t source_length);

#define AC_BUFFER(word) ((const AcBuffer *)(word))

AC_INLINE int64_t ac_bits(double real) { int64_t bits; memcpy(&bits, &real, 8); return bits; }
AC_INLINE double ac_real(int64_t bits) { double real; memcpy(&real, &bits, 8); return real; }
AC_INLINE AcValue ac_value(int64_t bits, int64_t tag) { AcValue value = {bits, tag}; return value; }
AC_INLINE int ac_may_go_on(AcTaskWorker *worker) { return !ac_is_poll_due(worker) || ac_kernel_poll(worker); }
AC_INLINE int64_t ac_global(AcTaskWorker *worker, int index) { return ((AcKernelJob *)worker->group)->globals[index]; }

AC_INLINE AcValue ac_task_value(AcTaskWorker *worker, int64_t bits, int64_t tag) {
    return ac_unlikely(tag == AC_PENDING) ? ac_kernel_get(worker, bits) : ac_value(bits, tag);
}

AC_INLINE int ac_wrap_index(int64_t index, int64_t length, int64_t *position) {
    *position = index;
    return ac_likely((uint64_t)index < (uint64_t)length) || (index < 0 && (*position = index + length) >= 0);
}

AC_INLINE int64_t ac_clamp_bound(int64_t bound, int64_t length) {
    return bound < 0 ? (bound + length < 0 ? 0 : bound + length) : bound < length ? bound : length;
}

AC_INLINE int ac_is_in_range(int64_t counter, int64_t stop, int64_t step) {
    return step > 0 ? counter < stop : counter > stop;
}

AC_INLINE void ac_open_list(AcList *list) { list->items = list->first, list->size = 0, list->capacity = 16; }
AC_INLINE void ac_close_list(AcList *list) { if (ac_unlikely(list->items != list->first)) free(list->items); }

AC_INLINE int ac_push_value(AcList *list, int64_t bits, int64_t tag) {
    if (ac_unlikely(list->size == list->capacity) && !ac_kernel_grow(list, 2 * list->capacity)) return 0;
    list->items[list->size++] = ac_value(bits, tag);
    return 1;
}

AC_INLINE int ac_fill_list(AcList *list, int64_t count, int64_t bits, int64_t tag) {
    if (count > list->capacity && !ac_kernel_grow(list, count)) return 0;
    for (list->size = 0; list->size < count; list->size++) list->items[list->size] = ac_value(bits, tag);
    return 1;
}


AC_API int ac_kernel_load(int format, const char *item, int64_t *value);
AC_API int ac_kernel_store(int format, char *item, int64_t value);

/* Items need not be aligned. */
typedef int64_t __attribute__((aligned(1))) AcLooseInt;
typedef int32_t __attribute__((aligned(1))) AcLooseInt32;
typedef double __attribute__((aligned(1))) AcLooseDouble;
typedef float __attribute__((aligned(1))) AcLooseFloat;

AC_INLINE int ac_load_int(int format, const char *item, int64_t *value) {
    if (ac_likely(format == 'q')) return *value = *(const AcLooseInt *)item, 1;
    if (format == 'B') return *value = *(const uint8_t *)item, 1;
    if (format == 'i') return *value = *(const AcLooseInt32 *)item, 1;
    int64_t rare;
    return ac_kernel_load(format, item, &rare) && (*value = rare, 1);
}

AC_INLINE int ac_store_int(int format, char *item, int64_t value) {
    if (ac_likely(format == 'q')) return *(AcLooseInt *)item = value, 1;
    if (format == 'B' && value == (uint8_t)value) return *(uint8_t *)item = (uint8_t)value, 1;
    if (format == 'i' && value == (int32_t)value) return *(AcLooseInt32 *)item = (int32_t)value, 1;
    return ac_kernel_store(format, item, value);
}

AC_INLINE int ac_load_real(int format, const char *item, double *value) {
    return *value = ac_likely(format == 'd') ? *(const AcLooseDouble *)item : *(const AcLooseFloat *)item, 1;
}

AC_INLINE int ac_store_real(int format, char *item, double value) {
    if (ac_likely(format == 'd')) return *(AcLooseDouble *)item = value, 1;
    return __builtin_isfinite((float)value) && (*(AcLooseFloat *)item = (float)value, 1);
}

/* What `sum` loses in rounding `total + item`. CPython adds these up, from 3.12 on. */
AC_INLINE double ac_rounding_error(double total, double item) {
    double sum = total + item;
    return __builtin_fabs(total) >= __builtin_fabs(item) ? (total - sum) + item : (item - sum) + total;
}

#endif
