/* Filling and copying slices; a piece of memview.c. A transfer is planned first: axes of one item are left out, and
 * those that continue each other are merged, so that what is contiguous takes one call of memmove. */

enum { TILE = 32, MOST_FILLED_BY_ITEM = 1024, SMALL_SPARE = 512 };

typedef struct {
    Py_ssize_t count, to_step, from_step, to_suboffset, from_suboffset;
} Axis;

typedef struct {
    Axis axes[AC_MAX_AXES], *last;
    Py_ssize_t itemsize;
    int objects, indirect;
} Transfer;

AC_INLINE int is_direct(const Axis *axis) { return (axis->to_suboffset & axis->from_suboffset) < 0; }

/* Axes are matched from the last. One that a slice lacks has one item, and a source's single item is repeated. */
AC_INLINE Py_ssize_t extent(const AcSlice *slice, int from_end) {
    return from_end > slice->ndim ? 1 : slice->shape[slice->ndim - from_end];
}

AC_INLINE Axis axis_of(const AcSlice *to, const AcSlice *from, int from_end) {
    Axis axis = {to->shape[to->ndim - from_end], to->strides[to->ndim - from_end], 0,
                 to->suboffsets[to->ndim - from_end], -1};
    if (from_end <= from->ndim) axis.from_suboffset = from->suboffsets[from->ndim - from_end];
    if (extent(from, from_end) != 1) axis.from_step = from->strides[from->ndim - from_end];
    return axis;
}

static int has_pointers(const AcSlice *slice) {
    for (int axis = 0; axis < slice->ndim; axis++)
        if (slice->suboffsets[axis] >= 0) return 1;
    return 0;
}

/* Whether there is anything to do. The target's items are visited in the order in which they lie. */
AC_INLINE int plan(Transfer *t, const AcSlice *to, const AcSlice *from) {
    const AcLease *lease = to->lease;
    int ndim = to->ndim;
    t->itemsize = lease->buffer.itemsize, t->objects = lease->item && lease->item->kind == 'o';
    t->indirect = 0, t->last = NULL;
    int backwards = ndim > 1 && Py_ABS(to->strides[0]) < Py_ABS(to->strides[ndim - 1]) && !t->objects &&
                    !has_pointers(to) && !has_pointers(from);
    for (int i = 0; i < ndim; i++) {
        Axis axis = axis_of(to, from, backwards ? i + 1 : ndim - i), *last = t->last;
        if (!axis.count) return 0;
        if (!is_direct(&axis)) t->indirect = 1;
        else if (axis.count == 1) continue;
        if (last && is_direct(last) && last->to_step == axis.count * axis.to_step &&
            last->from_step == axis.count * axis.from_step)
            axis.count *= last->count;
        else t->last = last ? last + 1 : t->axes;
        *t->last = axis;
    }
    if (!t->last) *(t->last = t->axes) = (Axis){1, t->itemsize, t->itemsize, -1, -1};
    return 1;
}

/* Where a source's items start, after the leading axes that the target lacks. */
AC_INLINE char *first_item(const AcSlice *from, int ndim) {
    char *data = from->data;
    for (int axis = 0; axis < from->ndim - ndim; axis++) data = ac_follow(data, from->suboffsets[axis]);
    return data;
}

AC_INLINE void move_items(char *to, const char *from, Py_ssize_t count, const Axis *axis, size_t size) {
    Py_ssize_t to_step = axis->to_step, from_step = axis->from_step;
    if (size <= 8 && !from_step && to_step == (Py_ssize_t)size) {
        char item[8];
        for (memcpy(item, from, size); count; count--, to += size) memcpy(to, item, size);
    } else {
        for (; count; count--, to += to_step, from += from_step) memcpy(to, from, size);
    }
}

/* Each copy doubles what has been filled. */
static void fill_by_doubling(char *to, const char *item, Py_ssize_t count, Py_ssize_t size) {
    memcpy(to, item, size);
    for (Py_ssize_t done = size, all = count * size; done < all; done *= 2)
        memcpy(to + done, to, Py_MIN(done, all - done));
}

/* `count` items of the last axis, which is direct and has no objects. */
static void move_row(const Transfer *t, char *to, const char *from, Py_ssize_t count) {
    const Axis *axis = t->last;
    Py_ssize_t size = t->itemsize;
    int is_packed = axis->to_step == size, fills = is_packed && !axis->from_step;
    if (is_packed && axis->from_step == size) memmove(to, from, count * size);
    else if (fills && size == 1) memset(to, *from, count);
    else if (fills && (count > MOST_FILLED_BY_ITEM || size > 8)) fill_by_doubling(to, from, count, size);
    else if (size == 8) move_items(to, from, count, axis, 8);
    else if (size == 4) move_items(to, from, count, axis, 4);
    else if (size == 2) move_items(to, from, count, axis, 2);
    else if (size == 1) move_items(to, from, count, axis, 1);
    else move_items(to, from, count, axis, size);
}

/* A source that is read across its rows goes in narrow tiles, whose lines stay in the cache until the next row. */
static void move_plane(const Transfer *t, char *to, const char *from) {
    const Axis rows = t->last[-1], columns = *t->last;
    Py_ssize_t width = rows.from_step && Py_ABS(rows.from_step) < Py_ABS(columns.from_step) ? TILE : columns.count;
    for (Py_ssize_t column = 0; column < columns.count; column += width)
        for (Py_ssize_t row = 0; row < rows.count; row++)
            move_row(t, to + row * rows.to_step + column * columns.to_step,
                     from + row * rows.from_step + column * columns.from_step, Py_MIN(width, columns.count - column));
}

static void move_axis(const Transfer *t, const Axis *axis, char *to, char *from) {
    int is_plain = !t->objects && is_direct(axis) && is_direct(t->last);
    if (is_plain && axis == t->last) return move_row(t, to, from, axis->count);
    if (is_plain && axis == t->last - 1) return move_plane(t, to, from);
    for (Py_ssize_t count = axis->count; count; count--, to += axis->to_step, from += axis->from_step) {
        char *target = ac_follow(to, axis->to_suboffset), *source = ac_follow(from, axis->from_suboffset);
        if (axis != t->last) move_axis(t, axis + 1, target, source);
        else if (t->objects) Py_XSETREF(*(PyObject **)target, Py_XNewRef(*(PyObject **)source));
        else memcpy(target, source, t->itemsize);
    }
}

/* The two must not overlap. */
static void transfer(const AcSlice *to, const AcSlice *from) {
    Transfer t;
    if (plan(&t, to, from)) move_axis(&t, t.axes, to->data, first_item(from, to->ndim));
}

void ac_memview_fill(PyObject *target, const void *item) {
    AcSlice repeated;
    repeated.data = (char *)item, repeated.ndim = 0;
    transfer((AcSlice *)target, &repeated);
}

/* Whether a store may change what is yet to be read. */
AC_INLINE int may_overtake(const Transfer *t, const char *to, const char *from) {
    const Axis *axis = t->last;
    if (t->indirect) return 1;
    if (axis == t->axes && !t->objects && axis->to_step == t->itemsize && axis->from_step == t->itemsize) return 0;
    uintptr_t written[2] = {(uintptr_t)to, (uintptr_t)to + t->itemsize};
    uintptr_t read[2] = {(uintptr_t)from, (uintptr_t)from + t->itemsize};
    for (axis = t->axes; axis <= t->last; axis++) {
        Py_ssize_t writes = axis->to_step * (axis->count - 1), reads = axis->from_step * (axis->count - 1);
        written[0] += Py_MIN(writes, 0), written[1] += Py_MAX(writes, 0);
        read[0] += Py_MIN(reads, 0), read[1] += Py_MAX(reads, 0);
    }
    return written[0] < read[1] && read[0] < written[1];
}

static int transfer_through_copy(const Transfer *t, char *to, char *from) {
    Transfer out, back;
    char small[SMALL_SPARE];
    Py_ssize_t size = out.itemsize = back.itemsize = t->itemsize, last = t->last - t->axes;
    out.objects = back.objects = t->objects, out.last = out.axes + last, back.last = back.axes + last;
    for (Py_ssize_t i = last; i >= 0; size *= t->axes[i--].count) {
        const Axis *axis = &t->axes[i];
        out.axes[i] = (Axis){axis->count, size, axis->from_step, -1, axis->from_suboffset};
        back.axes[i] = (Axis){axis->count, axis->to_step, size, axis->to_suboffset, -1};
    }
    char *spare = t->objects ? calloc(size, 1) : size <= SMALL_SPARE ? small : malloc(size);
    if (!spare) return fail(PyExc_MemoryError, "");
    move_axis(&out, out.axes, spare, from);
    move_axis(&back, back.axes, to, spare);
    for (size_t i = 0; t->objects && i < size / sizeof(PyObject *); i++) Py_XDECREF(((PyObject **)spare)[i]);
    if (spare != small) free(spare);
    return 0;
}

int ac_memview_assign(PyObject *target, PyObject *source) {
    if (source == Py_None) return fail(PyExc_TypeError, "Cannot copy from None memoryview slice");
    const AcSlice *to = (AcSlice *)target, *from = (AcSlice *)source;
    for (int from_end = from->ndim; from_end; from_end--) {
        Py_ssize_t wanted = extent(to, from_end), given = extent(from, from_end);
        if (given != wanted && given != 1)
            return fail(PyExc_ValueError, "got differing extents in dimension %d (got %zd and %zd)",
                        Py_MAX(to->ndim, from->ndim) - from_end, wanted, given);
    }
    Transfer t;
    if (!plan(&t, to, from)) return 0;
    char *first = first_item(from, to->ndim);
    if (may_overtake(&t, to->data, first)) return transfer_through_copy(&t, to->data, first);
    move_axis(&t, t.axes, to->data, first);
    return 0;
}
