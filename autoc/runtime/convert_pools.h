/* The part of convert.c that makes and destroys objects. Each pool holds objects of one exact size, so that their
 * memory is as large as any allocator believes it to be. */

enum { POOLED_DIGITS = 5, POOLED_ITEMS = 8, RECENT_CHARACTERS = 1024 };

AcHooks ac_convert_hooks;
AcPool ac_convert_floats;
PyLongObject *ac_convert_zero;
AcLinks *ac_convert_youngest;
PyObject *ac_convert_latin1[256], *ac_convert_no_items;
destructor ac_convert_recycler;
int ac_convert_depth;
uint64_t ac_convert_dict_version = 1ULL << 62; /* far from CPython's own counter */
static AcPool ints[POOLED_DIGITS], tuples[POOLED_ITEMS], strs[AC_POOLED_LENGTH]; /* by size, from 1 */
static AcPool lists[AC_POOLED_LENGTH + 1];                                       /* by capacity */
static AcPool short_bytes[AC_POOLED_LENGTH - 1];                                 /* by size, from 2 */
static AcPool cells;
static AcPool bare_dicts, small_dicts; /* all empty; the second have a table for strs, of the least size */
static PyObject *recent_characters[RECENT_CHARACTERS]; /* by the low bits of their code */
static PyASCIIObject ascii_header;

__attribute__((constructor)) static void set_up_pools(void) {
    ac_convert_zero = (PyLongObject *)PyLong_FromLong(0);
    ac_convert_no_items = PyTuple_New(0);
    for (int code = 0; code < 256; code++) ac_convert_latin1[code] = PyUnicode_FromOrdinal(code);
    PyObject *sample = PyUnicode_New(2, 127), *newest = PyList_New(0);
    if (!sample || !newest) Py_FatalError("out of memory");
    ascii_header = *(PyASCIIObject *)sample;
    ac_convert_youngest = (AcLinks *)ac_links(newest)->next;
    Py_DECREF(sample);
    Py_DECREF(newest);
}

/* ---- Pools ---- */

AC_INLINE void keep(AcPool *pool, PyObject *o) {
    if (!AC_KEEPS_DEAD || ac_unlikely(pool->count == AC_POOL_SIZE)) return ac_deallocate(o);
    ac_revive(o);
    pool->boxes[pool->count++] = o;
}

/* Empties a container from its last item, like CPython. */
AC_INLINE void release_items(PyObject **items, Py_ssize_t count) {
    while (count--) {
        PyObject *item = items[count];
        items[count] = NULL;
        if (ac_unlikely(!item) || !ac_drop(item)) continue;
        ac_convert_depth++;
        ac_convert_destroy(item);
        ac_convert_depth--;
    }
}

AC_NOINLINE static void destroy_tuple(PyObject *tuple) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE)) return ac_deallocate(tuple);
    ac_untrack(tuple);
    release_items(AC_TUPLE_ITEMS(tuple), AC_SIZE(tuple));
    keep(&tuples[AC_SIZE(tuple) - 1], tuple);
}

AC_NOINLINE static void destroy_cell(PyObject *cell) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE)) return ac_deallocate(cell);
    ac_untrack(cell);
    release_items(&((PyCellObject *)cell)->ob_ref, 1);
    if (AC_KEEPS_DEAD && cells.count < AC_POOL_SIZE) keep(&cells, cell);
    else PyObject_GC_Del(cell); /* its own destructor expects it to be tracked */
}

AC_INLINE size_t capacity_of(PyObject *list) { return (size_t)((PyListObject *)list)->allocated; }

AC_NOINLINE static void destroy_list(PyObject *list) {
    if (ac_unlikely(ac_convert_depth >= AC_DEEPEST_RELEASE || AC_SIZE(list) > AC_POOL_SIZE)) return ac_deallocate(list);
    ac_untrack(list);
    release_items(AC_LIST_ITEMS(list), AC_SIZE(list));
    AC_SIZE(list) = 0;
    if (capacity_of(list) <= AC_POOLED_LENGTH) keep(&lists[capacity_of(list)], list);
    else ac_deallocate(list);
}

/* Its entries are all NULL. */
AC_INLINE void reset_table(AcKeys *keys) {
    memset(keys + 1, -1, 1 << AC_LEAST_LOG2_SIZE);
    keys->usable = AC_LEAST_USABLE;
    keys->entries = keys->version = 0;
}

AC_NOINLINE static void destroy_dict(PyObject *dict) {
    AcKeys *keys = ac_keys(dict);
    int is_small = ac_is_small_table(keys);
    if ((!is_small && !ac_is_no_table(keys)) || ac_convert_depth >= AC_DEEPEST_RELEASE ||
        !ac_claim_dict(dict, Py_None, Py_None))
        return ac_deallocate(dict);
    ac_untrack(dict);
    if (is_small) {
        for (PyObject **part = &ac_small_entries(keys)->key, **end = part + 2 * keys->entries; part < end; part++)
            release_items(part, 1);
        reset_table(keys);
        ((PyDictObject *)dict)->ma_used = 0;
    }
    keep(is_small ? &small_dicts : &bare_dicts, dict);
}

AC_INLINE int is_pooled_str(PyObject *str) {
#if !AC_SINCE(12)
    if (((PyASCIIObject *)str)->wstr) return 0;
#endif
    return ac_is_ascii(str) && !((PyASCIIObject *)str)->state.interned && (size_t)AC_SIZE(str) - 1 < AC_POOLED_LENGTH;
}

AC_INLINE int is_pooled_bytes(Py_ssize_t size) { return (size_t)size - 2 < AC_POOLED_LENGTH - 1; }

void ac_convert_destroy(PyObject *o) {
    if (PyFloat_CheckExact(o)) keep(&ac_convert_floats, o);
    else if (PyLong_CheckExact(o) && ac_digit_count(o) - 1 < POOLED_DIGITS) keep(&ints[ac_digit_count(o) - 1], o);
    else if (PyUnicode_CheckExact(o) && is_pooled_str(o)) keep(&strs[AC_SIZE(o) - 1], o);
    else if (PyTuple_CheckExact(o) && (size_t)AC_SIZE(o) - 1 < POOLED_ITEMS) destroy_tuple(o);
    else if (PyList_CheckExact(o)) destroy_list(o);
    else if (Py_TYPE(o)->tp_flags & Py_TPFLAGS_HEAPTYPE && ac_convert_recycler) ac_convert_recycler(o);
    else if (PyDict_CheckExact(o)) destroy_dict(o);
    else if (PyCell_Check(o)) destroy_cell(o);
    else if (PyBytes_CheckExact(o) && is_pooled_bytes(AC_SIZE(o))) keep(&short_bytes[AC_SIZE(o) - 2], o);
    else ac_deallocate(o);
}

void ac_convert_release(PyObject *o) { ac_release(o); }

AC_NOINLINE static void drain(AcPool *pools, size_t count) {
    for (AcPool *pool = pools; pool < pools + count; pool++)
        while (pool->count) Py_DECREF(pool->boxes[--pool->count]);
}

void ac_convert_drain(void) {
    drain(&ac_convert_floats, 1);
    drain(ints, POOLED_DIGITS);
    drain(tuples, POOLED_ITEMS);
    drain(strs, AC_POOLED_LENGTH);
    drain(lists, AC_POOLED_LENGTH + 1);
    drain(short_bytes, AC_POOLED_LENGTH - 1);
    drain(&bare_dicts, 1);
    drain(&small_dicts, 1);
    for (size_t i = 0; i < RECENT_CHARACTERS; i++) Py_CLEAR(recent_characters[i]);
    while (cells.count) PyObject_GC_Del(cells.boxes[--cells.count]);
}

/* ---- C to object ---- */

static PyObject *allocate(PyTypeObject *type, size_t size) {
    PyObject *o = PyObject_Malloc(size);
    if (!o) return PyErr_NoMemory();
    o->ob_type = type;
    ac_revive(o);
    return o;
}

/* Its digits are for the caller to fill. */
AC_INLINE PyObject *blank_int(size_t count, int negative) {
    AcPool *pool = &ints[count - 1];
    PyObject *o = ac_likely(pool->count) ? pool->boxes[--pool->count]
                                         : allocate(&PyLong_Type, AC_DIGITS_OFFSET + count * sizeof(digit));
    if (o) ac_set_digit_count(o, count, negative);
    return o;
}

/* Of up to three digits. */
AC_INLINE PyObject *new_int(size_t count, uint64_t magnitude, int negative) {
    PyObject *o = blank_int(count, negative);
    if (!o) return NULL;
    ac_digits(o)[0] = (digit)magnitude & PyLong_MASK;
    if (count > 1) ac_digits(o)[1] = (digit)(magnitude >> PyLong_SHIFT) & PyLong_MASK;
    if (count > 2) ac_digits(o)[2] = (digit)(magnitude >> 2 * PyLong_SHIFT);
    return o;
}

AC_NOINLINE static PyObject *box_magnitude(uint64_t magnitude, int negative) {
    if (!(magnitude >> PyLong_SHIFT)) return new_int(1, magnitude, negative);
    return magnitude >> 2 * PyLong_SHIFT ? new_int(3, magnitude, negative) : new_int(2, magnitude, negative);
}

PyObject *ac_convert_box_int(int64_t value) {
    if (ac_is_small(value)) return Py_NewRef(ac_convert_zero + value);
    if (ac_likely((uint64_t)value <= PyLong_MASK && ints[0].count)) return new_int(1, (uint64_t)value, 0);
    return box_magnitude(value < 0 ? -(uint64_t)value : (uint64_t)value, value < 0);
}

PyObject *ac_convert_box_unsigned(uint64_t value) { return ac_convert_box_wide(value, 0); }

AC_FULL_INLINE PyObject *blank_wide(size_t count, int negative) { return blank_int(count, negative); }

PyObject *ac_convert_box_wide(unsigned __int128 magnitude, int negative) {
    if (magnitude <= INT64_MAX) return ac_convert_box_int(negative ? -(int64_t)magnitude : (int64_t)magnitude);
    uint64_t low = (uint64_t)magnitude, high = (uint64_t)(magnitude >> 64);
    uint64_t top = high >> (3 * PyLong_SHIFT - 64); /* from the fourth digit on */
    PyObject *o = !top ? blank_wide(3, negative) : blank_wide(top >> PyLong_SHIFT ? 5 : 4, negative);
    if (!o) return NULL;
    digit *digits = ac_digits(o);
    digits[0] = (digit)low & PyLong_MASK;
    digits[1] = (digit)(low >> PyLong_SHIFT) & PyLong_MASK;
    digits[2] = (digit)(low >> 2 * PyLong_SHIFT | high << (64 - 2 * PyLong_SHIFT)) & PyLong_MASK;
    if (top) digits[3] = (digit)top & PyLong_MASK;
    if (top >> PyLong_SHIFT) digits[4] = (digit)(top >> PyLong_SHIFT);
    return o;
}

PyObject *ac_convert_box_float(double value) {
    if (!ac_convert_floats.count) return PyFloat_FromDouble(value); /* which has a free list of its own */
    PyObject *box = ac_convert_floats.boxes[--ac_convert_floats.count];
    ((PyFloatObject *)box)->ob_fval = value;
    return box;
}

AC_NOINLINE static PyObject *new_character(Py_UCS4 code) {
    PyObject *made = PyUnicode_FromOrdinal((int)code);
    if (AC_KEEPS_DEAD && made) Py_XSETREF(recent_characters[code % RECENT_CHARACTERS], Py_NewRef(made));
    return made;
}

/* A text draws on few characters, so the objects of recent ones serve again. */
PyObject *ac_convert_character(Py_UCS4 code) {
    if (code < 256) return Py_NewRef(ac_convert_latin1[code]);
    PyObject *recent = recent_characters[code % RECENT_CHARACTERS];
    int is_same = recent && PyUnicode_KIND(recent) == PyUnicode_2BYTE_KIND &&
                  *(Py_UCS2 *)((PyCompactUnicodeObject *)recent + 1) == code;
    return is_same ? Py_NewRef(recent) : new_character(code);
}

AC_NOINLINE static PyObject *allocate_ascii(Py_ssize_t length) {
    if (!length) return PyUnicode_New(0, 0);
    PyASCIIObject *str = PyObject_Malloc(sizeof *str + (size_t)length + 1);
    if (!str) return PyErr_NoMemory();
    *str = ascii_header;
    str->length = length;
    AC_ASCII(str)[length] = 0;
    return (PyObject *)str;
}

AC_INLINE PyObject *new_ascii(Py_ssize_t length) {
    if ((size_t)length - 1 >= AC_POOLED_LENGTH || !strs[length - 1].count) return allocate_ascii(length);
    PyObject *str = strs[length - 1].boxes[--strs[length - 1].count];
    ((PyASCIIObject *)str)->hash = -1;
    return str;
}

PyObject *ac_convert_new_ascii(Py_ssize_t length) { return new_ascii(length); }

PyObject *ac_convert_ascii(const void *characters, Py_ssize_t length) {
    if (length == 1) return ac_character(*(const unsigned char *)characters);
    PyObject *str = new_ascii(length);
    if (str) ac_copy(AC_ASCII(str), characters, (size_t)length);
    return str;
}

PyObject *ac_convert_bytes(const void *data, Py_ssize_t size) {
    if (!is_pooled_bytes(size) || !short_bytes[size - 2].count) return PyBytes_FromStringAndSize(data, size);
    PyObject *made = short_bytes[size - 2].boxes[--short_bytes[size - 2].count];
    ac_forget_bytes_hash(made);
    if (data) ac_copy((unsigned char *)PyBytes_AS_STRING(made), data, (size_t)size);
    return made;
}

/* Untracked; NULL if none is waiting. */
AC_INLINE PyObject *reuse_tuple(Py_ssize_t count) {
    if ((size_t)count - 1 >= POOLED_ITEMS || !tuples[count - 1].count) return NULL;
    PyObject *tuple = tuples[count - 1].boxes[--tuples[count - 1].count];
    ac_forget_tuple_hash(tuple);
    return tuple;
}

PyObject *ac_convert_new_tuple(Py_ssize_t count) {
    PyObject *tuple = reuse_tuple(count);
    return tuple ? ac_tracked(tuple) : PyTuple_New(count);
}

/* A tuple that can be in no cycle is never shown to the collector, which would only forget it again. */
AC_INLINE PyObject *fill_tuple(PyObject *tuple, Py_ssize_t count, PyObject *const *items) {
    int may_cycle = 0;
    for (Py_ssize_t i = 0; i < count; i++) may_cycle |= ac_may_cycle(AC_TUPLE_ITEMS(tuple)[i] = items[i]);
    return may_cycle ? ac_tracked(tuple) : tuple;
}

AC_NOINLINE static PyObject *allocate_tuple(Py_ssize_t count, PyObject *const *items) {
    PyObject *tuple = PyTuple_New(count);
    if (!tuple) while (count--) Py_DECREF(items[count]);
    if (count <= 0) return tuple;
    ac_untrack(tuple);
    return fill_tuple(tuple, count, items);
}

PyObject *ac_convert_tuple(Py_ssize_t count, PyObject *const *items) {
    PyObject *tuple = reuse_tuple(count);
    return ac_likely(tuple) ? fill_tuple(tuple, count, items) : allocate_tuple(count, items);
}

PyObject *ac_convert_tuple_of_list(PyObject *list) {
    PyObject *tuple = reuse_tuple(AC_SIZE(list));
    if (!tuple) return PyList_AsTuple(list);
    int may_cycle = 0;
    for (Py_ssize_t i = 0; i < AC_SIZE(list); i++)
        may_cycle |= ac_may_cycle(AC_TUPLE_ITEMS(tuple)[i] = Py_NewRef(AC_LIST_ITEMS(list)[i]));
    return may_cycle ? ac_tracked(tuple) : tuple;
}

PyObject *ac_convert_new_list(Py_ssize_t capacity) {
    if (capacity <= AC_POOLED_LENGTH && lists[capacity].count)
        return ac_tracked(lists[capacity].boxes[--lists[capacity].count]);
    PyObject *list = PyList_New(capacity);
    if (list) AC_SIZE(list) = 0;
    return list;
}

PyObject *ac_convert_new_dict(void) {
    if (!bare_dicts.count) return PyDict_New();
    PyObject *dict = bare_dicts.boxes[--bare_dicts.count];
    return AC_TRACKS_EVERY_DICT ? ac_tracked(dict) : dict;
}

/* It trades tables with a dead dict; or, if deletions have used up its own, starts that afresh as CPython would. */
void ac_convert_give_table(PyObject *dict) {
    if (ac_is_small_table(ac_keys(dict))) return reset_table(ac_keys(dict));
    if (!ac_is_no_table(ac_keys(dict)) || !small_dicts.count) return;
    PyDictObject *self = (PyDictObject *)dict, *donor = (PyDictObject *)small_dicts.boxes[--small_dicts.count];
    PyDictKeysObject *none = self->ma_keys;
    self->ma_keys = donor->ma_keys;
    donor->ma_keys = none;
    if (bare_dicts.count < AC_POOL_SIZE) bare_dicts.boxes[bare_dicts.count++] = (PyObject *)donor;
    else Py_DECREF(donor);
}

PyObject *ac_convert_cell(PyObject *value) {
    if (!cells.count) return PyCell_New(value);
    PyObject *cell = cells.boxes[--cells.count];
    ((PyCellObject *)cell)->ob_ref = Py_XNewRef(value);
    return ac_tracked(cell);
}

/* A short list grows, to the capacity that CPython would give it, by trading arrays with a dead one. */
int ac_convert_append(PyObject *list, PyObject *item) {
    size_t size = (size_t)AC_SIZE(list), wanted = (size + 1 + ((size + 1) >> 3) + 6) & ~(size_t)3;
    if (size != capacity_of(list) || wanted > AC_POOLED_LENGTH || !lists[wanted].count)
        return PyList_Append(list, item);
    PyListObject *self = (PyListObject *)list, *donor = (PyListObject *)lists[wanted].boxes[--lists[wanted].count];
    PyObject **array = donor->ob_item;
    ac_copy_pointers(array, self->ob_item, (Py_ssize_t)size);
    array[size] = Py_NewRef(item);
    donor->ob_item = self->ob_item;
    donor->allocated = (Py_ssize_t)size;
    self->ob_item = array;
    self->allocated = (Py_ssize_t)wanted;
    AC_SIZE(list)++;
    if (lists[size].count < AC_POOL_SIZE) lists[size].boxes[lists[size].count++] = (PyObject *)donor;
    else Py_DECREF(donor);
    return 0;
}
