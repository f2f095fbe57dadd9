/* Getting into a kernel from Python, its children, and getting back out with a result or with suspensions. */
#include "autoc.h"

#include "kernel.h"

enum {
    MOST_CHILDREN = 1024, /* then a fork first waits for the others, so that their memory is freed */
    DEBT_OF_A_MISS = 16,  /* resuming is slower than generic code, so a kernel that keeps missing is seldom tried */
    MOST_DEBT = 256,
};

struct AcChild {
    AcTask task;
    AcChild *earlier;
    int rank;
    AcKernel kernel;
    AcValue result;
    int64_t words[];
};

/* Its words are the site, the callee, the number of suspended children, those, and then the variables. */
struct AcSuspension {
    AcSuspension *next;
    size_t size;
    int64_t words[];
};

static AcKernelJob *job_of(AcTaskWorker *worker) { return (AcKernelJob *)worker->group; }

/* ---- Children ---- */

static void run_child(AcTaskWorker *worker, AcTask *task) {
    AcChild *child = (AcChild *)task;
    child->result = child->kernel(worker, child->words);
}

static AcChild *new_child(AcChild *children, int count) {
    AcChild *child = malloc(sizeof *child + count * sizeof(int64_t));
    if (child) *child = (AcChild){{run_child, .is_done = 1}, children, children ? children->rank + 1 : 0};
    return child;
}

AcChild *ac_kernel_offer(AcTaskWorker *worker, AcChild *children, AcKernel kernel, const int64_t *words, int count) {
    AcChild *child = new_child(children, count);
    if (!child) return NULL;
    child->kernel = kernel;
    memcpy(child->words, words, count * sizeof *words);
    ac_scheduler_offer(worker, &child->task);
    return child;
}

static void note_lack_of_memory(AcTaskWorker *worker) {
    __atomic_store_n(&job_of(worker)->is_out_of_memory, 1, __ATOMIC_RELAXED);
    ac_scheduler_stop(worker->group);
}

AcChild *ac_kernel_adopt(AcTaskWorker *worker, AcChild *children, int64_t suspension) {
    AcChild *child = new_child(children, 0);
    if (child) child->result = ac_value(suspension, AC_MISSED);
    else note_lack_of_memory(worker);
    return child ? child : children;
}

int ac_kernel_is_crowded(const AcChild *children) { return children->rank >= MOST_CHILDREN; }

AcValue ac_kernel_get(AcTaskWorker *worker, int64_t child) {
    ac_tasks_join(worker, &((AcChild *)child)->task);
    return ((AcChild *)child)->result;
}

int ac_kernel_join(AcTaskWorker *worker, AcChild *children) {
    int is_complete = 1;
    for (; children; children = children->earlier) is_complete &= ac_kernel_get(worker, (int64_t)children).tag >= 0;
    return is_complete;
}

static AcValue settled(AcTaskWorker *worker, AcValue task) {
    return task.tag == AC_PENDING ? ac_kernel_get(worker, task.bits) : task;
}

void ac_kernel_settle(AcTaskWorker *worker, AcList *tasks) {
    for (int64_t i = 0; i < tasks->size; i++) tasks->items[i] = settled(worker, tasks->items[i]);
}

void ac_kernel_release(AcChild *children) {
    for (AcChild *earlier; children; children = earlier) {
        earlier = children->earlier;
        free(children);
    }
}

/* ---- Missing ---- */

int ac_kernel_poll(AcTaskWorker *worker) {
    ac_tasks_handle_signals(worker);
    return !ac_scheduler_is_stopped(worker) && ac_stack_pointer() >= worker->floor;
}

static size_t size_of_variables(const char *layout, const int64_t *words) {
    size_t size = 0;
    for (; *layout; words += *layout++ == 'h' ? 2 : 1)
        size += *layout == 'w' ? 1 : *layout == 'h' ? 2 : 1 + 2 * ((AcList *)*words)->size;
    return size;
}

static int64_t *write_value(int64_t *out, AcValue value) {
    *out++ = value.bits, *out++ = value.tag;
    return out;
}

AcValue ac_kernel_suspend(AcTaskWorker *worker, int site, AcChild *children, int64_t callee, const char *layout,
                          const int64_t *words) {
    ac_kernel_join(worker, children);
    size_t most = 3 + (children ? children->rank + 1 : 0) + size_of_variables(layout, words);
    AcSuspension *made = malloc(sizeof *made + most * sizeof(int64_t));
    if (made) {
        int64_t *out = made->words + 3;
        for (AcChild *child = children; child; child = child->earlier)
            if (child->result.tag == AC_MISSED) *out++ = child->result.bits;
        made->words[0] = site, made->words[1] = callee, made->words[2] = out - (made->words + 3);
        for (; *layout; words += *layout++ == 'h' ? 2 : 1) {
            AcList *list = *layout == 'l' ? (AcList *)*words : NULL;
            if (*layout == 'h') out = write_value(out, settled(worker, ac_value(words[0], words[1])));
            else *out++ = list ? list->size : *words;
            for (int64_t i = 0; list && i < list->size; i++) out = write_value(out, settled(worker, list->items[i]));
        }
        made->size = out - made->words;
        made->next = __atomic_exchange_n(&job_of(worker)->suspensions, made, __ATOMIC_RELAXED); /* read at the end */
    } else {
        note_lack_of_memory(worker);
    }
    ac_kernel_release(children);
    return ac_value((int64_t)made, AC_MISSED);
}

/* ---- Lists and buffers ---- */

int ac_kernel_grow(AcList *list, int64_t capacity) {
    int is_first = list->items == list->first;
    if (capacity > PY_SSIZE_T_MAX / (int64_t)sizeof(AcValue)) return 0;
    AcValue *items = realloc(is_first ? NULL : list->items, capacity * sizeof *items);
    if (!items) return 0;
    if (is_first) memcpy(items, list->first, list->size * sizeof *items);
    list->items = items, list->capacity = capacity;
    return 1;
}

#define EACH_INT_FORMAT(X) \
    X('b', int8_t) X('B', uint8_t) X('h', int16_t) X('H', uint16_t) X('i', int32_t) X('I', uint32_t) X('Q', uint64_t)

int ac_kernel_load(int format, const char *item, int64_t *value) {
    switch (format) {
#define X(letter, type) \
    case letter: { type found; memcpy(&found, item, sizeof found); return !__builtin_add_overflow(found, 0, value); }
        EACH_INT_FORMAT(X)
#undef X
    }
    return 0;
}

int ac_kernel_store(int format, char *item, int64_t value) {
    switch (format) {
#define X(letter, type) \
    case letter: { type fit; return !__builtin_add_overflow(value, 0, &fit) && memcpy(item, &fit, sizeof fit); }
        EACH_INT_FORMAT(X)
#undef X
    }
    return 0;
}

/* Only where each class of buffer does the same: contiguous items of one format, and no change of length. */
int ac_kernel_copy(const AcBuffer *target, int64_t target_start, int64_t target_length, const AcBuffer *source,
                   int64_t source_start, int64_t source_length) {
    const Py_buffer *to = &target->exported, *from = &source->exported;
    int64_t size = to->itemsize;
    if (!target->is_writable || Py_TYPE(to->obj) != Py_TYPE(from->obj) || strcmp(to->format, from->format) ||
        target_length != source_length || target->strides[0] != size || source->strides[0] != size)
        return 0;
    if (target_length)
        memmove(target->data + target_start * size, source->data + source_start * size, target_length * size);
    return 1;
}

/* ---- Entering ---- */

static int is_of_class(PyObject *object, const char *name) { return !strcmp(Py_TYPE(object)->tp_name, name); }

/* Whether it has a buffer whose items Python would read and write as a kernel does. */
static int open_buffer(AcBuffer *buffer, PyObject *object) {
    int is_numpy = is_of_class(object, "numpy.ndarray");
    buffer->is_view = is_numpy || PyMemoryView_Check(object);
    if (!buffer->is_view && !PyBytes_CheckExact(object) && !PyByteArray_CheckExact(object) &&
        !is_of_class(object, "array.array"))
        return 0;
    Py_buffer *exported = &buffer->exported;
    if (PyObject_GetBuffer(object, exported, PyBUF_RECORDS_RO) < 0) return PyErr_Clear(), 0;
    const char *format = exported->format + (exported->format[0] == '@');
    int letter = format[0] && !format[1] ? format[0] : '?', is_wide = letter == 'l' || letter == 'd';
    buffer->format = strchr("ln", letter) ? "iq"[exported->itemsize == 8]
                     : strchr("LN", letter) ? "IQ"[exported->itemsize == 8] : letter;
    buffer->tag = !is_numpy ? AC_PLAIN : is_wide && exported->itemsize == 8 ? AC_NUMPY : letter;
    if (!strchr("bBhHiIqQfd", buffer->format) || buffer->tag == 'f' || !exported->ndim ||
        exported->ndim > AC_BUFFER_AXES || exported->obj != object)
        return PyBuffer_Release(exported), 0;
    buffer->data = exported->buf, buffer->is_writable = !exported->readonly;
    for (int axis = 0; axis < exported->ndim; axis++)
        buffer->shape[axis] = exported->shape[axis], buffer->strides[axis] = exported->strides[axis];
    return 1;
}

/* Its letter, or 0. */
static char unbox(PyObject *object, int64_t *word) {
    if (PyFloat_CheckExact(object)) return *word = ac_bits(PyFloat_AS_DOUBLE(object)), 'd';
    if (PyBool_Check(object)) return *word = object == Py_True, 'b';
    return ac_unbox_int(object, word) ? 'i' : 0;
}

static int add_thing(AcKernelJob *job, const void *address, PyObject *stolen) {
    if (stolen && !job->things) job->things = PyDict_New();
    PyObject *key = stolen && job->things ? PyLong_FromVoidPtr((void *)address) : NULL;
    int status = key ? PyDict_SetItem(job->things, key, stolen) : -1;
    Py_XDECREF(key);
    Py_XDECREF(stolen);
    return status;
}

static int take_arguments(AcKernelJob *job, PyObject *const *arguments, int count) {
    char kinds[3 * count + 1], *kind = kinds;
    int64_t *word = job->words;
    for (int i = 0; i < count; i++) {
        AcBuffer *buffer = &job->buffers[job->buffer_count];
        if ((*kind++ = unbox(arguments[i], word++))) continue;
        if (ac_is_function(arguments[i])) {
            if (add_thing(job, arguments[i], Py_NewRef(arguments[i])) < 0) return PyErr_Clear(), 0;
            word[-1] = (int64_t)arguments[i], kind[-1] = 'f';
            continue;
        }
        if (!open_buffer(buffer, arguments[i])) return 0;
        job->buffer_count++;
        word[-1] = (int64_t)buffer, *word++ = 0, *word++ = buffer->shape[0];
        kind[-1] = 'v', *kind++ = strchr("fd", buffer->format) ? 'd' : 'i', *kind++ = '0' + buffer->exported.ndim;
    }
    *kind = 0;
    for (const AcVariant *variant = job->way->variants; variant->kernel; variant++)
        if (!strcmp(variant->parameters, kinds)) return job->kernel = variant->kernel, job->returns = variant->returns;
    return 0;
}

/* Borrowed, or NULL. */
static PyObject *item_named(PyObject *names, const char *name, PyObject **key) {
    if (!*key && !(*key = PyUnicode_InternFromString(name))) return PyErr_Clear(), NULL;
    return PyDict_GetItem(names, *key);
}

static int holds(AcAssumption *assumed, AcKernelJob *job, AcModule *module, PyObject *const *functions) {
    PyObject *found = item_named(module->globals, assumed->name, &assumed->key);
    if (!found) found = item_named(module->builtins, assumed->name, &assumed->key);
    if (found && assumed->attribute)
        found = PyModule_CheckExact(found)
                    ? item_named(PyModule_GetDict(found), assumed->attribute, &assumed->attribute_key) : NULL;
    if (!found) return 0;
    if (assumed->kind == 'o') return found == ac_known_original(assumed->meaning);
    if (assumed->kind == 'm') return ac_known_function(found, &(PyObject *){Py_None}, "math", assumed->meaning);
    if (assumed->kind != 'f') return unbox(found, &job->globals[assumed->index]) == assumed->kind;
    return ac_has_identity(found, functions[assumed->index], module);
}

static void run_job(AcTaskWorker *worker, AcTask *task) {
    job_of(worker)->result = job_of(worker)->kernel(worker, job_of(worker)->words);
}

static void release_buffers(AcKernelJob *job) {
    while (job->buffer_count) PyBuffer_Release(&job->buffers[--job->buffer_count].exported);
}

static PyObject *resume(AcKernelJob *job) {
    int status = 0;
    for (AcSuspension *each = job->suspensions; each && status == 0; each = each->next)
        status = add_thing(job, each, PyBytes_FromStringAndSize((char *)each->words, each->size * 8));
    for (int i = 0; i < job->buffer_count && status == 0; i++)
        status = add_thing(job, &job->buffers[i], Py_NewRef(job->buffers[i].exported.obj));
    release_buffers(job); /* Python may now resize them */
    return status < 0 ? NULL : PyObject_CallMethod(ac_tasks_support, "resume", "OOOL", job->globals_dict,
                                                   job->resumptions, job->things, (long long)job->result.bits);
}

static PyObject *conclude(AcJob *base) {
    AcKernelJob *job = (AcKernelJob *)base;
    AcValue result = job->result;
    if (job->is_out_of_memory) return PyErr_NoMemory();
    if (result.tag == AC_MISSED) {
        job->way->debt += DEBT_OF_A_MISS;
        return resume(job);
    }
    if (job->way->debt) job->way->debt--;
    if (result.tag)
        return PyObject_CallMethod(ac_tasks_support, "number", "CLL", job->returns, (long long)result.bits,
                                   (long long)result.tag);
    return job->returns == 'i'   ? PyLong_FromLongLong(result.bits)
           : job->returns == 'd' ? PyFloat_FromDouble(ac_real(result.bits))
           : job->returns == 'b' ? PyBool_FromLong(result.bits != 0) : Py_NewRef(Py_None);
}

static void clear(AcJob *base) {
    AcKernelJob *job = (AcKernelJob *)base;
    release_buffers(job);
    Py_XDECREF(job->globals_dict);
    Py_XDECREF(job->things);
    for (AcSuspension *each = job->suspensions, *next; each; each = next) {
        next = each->next;
        free(each);
    }
}

PyObject *ac_kernel_start(AcWayIn *way, AcModule *module, PyObject *resumptions, PyObject *const *arguments, int count,
                          int later) {
    if (way->debt > MOST_DEBT) return way->debt--, Py_NewRef(Py_NotImplemented);
    AcTaskWorker *worker = ac_worker();
    if (!worker) return NULL;
    size_t words = way->global_count + 3 * count;
    AcKernelJob *job = malloc(sizeof *job + words * sizeof(int64_t) + count * sizeof(AcBuffer));
    if (!job) return PyErr_NoMemory();
    *job = (AcKernelJob){{.group.polls_itself = 1, .task.run = run_job, .conclude = conclude, .clear = clear},
                         .way = way, .resumptions = resumptions, .words = job->globals + way->global_count,
                         .buffers = (AcBuffer *)(job->globals + words)};
    int fits = !ac_poll_stack_is_low() && take_arguments(job, arguments, count);
    for (AcAssumption *assumed = way->assumptions; fits && assumed->kind; assumed++)
        fits = holds(assumed, job, module, arguments + count);
    if (fits) {
        job->globals_dict = Py_NewRef(module->globals);
        return ac_tasks_start(worker, &job->job, later);
    }
    clear(&job->job);
    free(job);
    return Py_NewRef(Py_NotImplemented);
}
