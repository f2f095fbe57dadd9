/* No thread waits for a task while it holds the GIL, since a task needs that to raise an exception. */
#include "autoc.h"

#include "tasks.h"

int ac_tasks_snapshot(PyObject *function, const char *cells) {
    PyObject *closure = ((PyFunctionObject *)function)->func_closure; /* new, and so only the function's */
    for (Py_ssize_t i = 0; cells[i]; i++) {
        if (cells[i] == '-') continue;
        PyObject *value = ((PyCellObject *)PyTuple_GET_ITEM(closure, i))->ob_ref;
        PyObject *copy = cells[i] == 'c' ? ac_scope_cell(Py_SIZE(value)) : PyCell_New(value);
        if (!copy) return -1;
        if (cells[i] == 'c') memcpy(ac_cell_storage(copy), PyBytes_AS_STRING(value), Py_SIZE(value));
        Py_SETREF(((PyTupleObject *)closure)->ob_item[i], copy);
    }
    return 0;
}

/* ---- Workers ---- */

PyObject *ac_tasks_support;
static PyTypeObject handle_type;

static void start_worker(AcTaskWorker *worker) {
    ac_poll_stack_is_low(); /* which measures the stack */
    worker->floor = ac_poll_stack_limits.low;
    worker->interrupt = NULL, worker->awaited = NULL;
    if (ac_poll_signals()) worker->signals = ac_poll_signals();
    /* An exception lives in the thread state, so that must outlast each taking of the GIL. */
    if (worker->is_in_pool) worker->thread_state = PyThreadState_New(PyInterpreterState_Main());
}

static void end_worker(AcTaskWorker *worker) {
    if (!worker->thread_state) return;
    PyEval_RestoreThread(worker->thread_state);
    PyThreadState_Clear(worker->thread_state);
    PyThreadState_DeleteCurrent();
}

static PyObject *pause_pool(PyObject *self, PyObject *unused) {
    void *state = PyEval_SaveThread();
    ac_scheduler_pause();
    PyEval_RestoreThread(state);
    Py_RETURN_NONE;
}

static PyObject *unpause_pool(PyObject *self, PyObject *unused) {
    ac_scheduler_unpause();
    Py_RETURN_NONE;
}

static int set_up(void) {
    static PyMethodDef hooks[] = {{"pause", pause_pool, METH_NOARGS}, {"unpause", unpause_pool, METH_NOARGS}};
    PyObject *support = PyImport_ImportModule("autoc.tasks.jobs");
    PyObject *threads = support && PyType_Ready(&handle_type) == 0
                            ? PyObject_CallMethod(support, "set_up", "NN", PyCFunction_New(&hooks[0], NULL),
                                                  PyCFunction_New(&hooks[1], NULL))
                            : NULL;
    if (threads && !ac_tasks_support) { /* another thread may have been quicker */
        ac_scheduler_configure((int)PyLong_AsLong(threads), start_worker, end_worker);
        ac_tasks_support = Py_NewRef(support);
    }
    Py_XDECREF(support);
    Py_XDECREF(threads);
    return threads ? 0 : -1;
}

AC_COLD AcTaskWorker *ac_tasks_enrol(void) {
    PyGILState_STATE gil = PyGILState_Ensure();
    if ((ac_tasks_support || set_up() == 0) && !ac_scheduler_worker && !ac_scheduler_enrol()) PyErr_NoMemory();
    PyGILState_Release(gil);
    return ac_scheduler_worker;
}

/* ---- Jobs ---- */

static void stop_running(AcTaskWorker *worker) {
    if (worker->awaited) ac_scheduler_stop(worker->awaited);
    if (worker->depth || !worker->awaited) ac_scheduler_stop(worker->group);
}

static int is_cancelled(void) { return ac_scheduler_worker && ac_scheduler_is_stopped(ac_scheduler_worker); }

/* As ac_scheduler_join. A C loop polls only while Ctrl-C seems to be pending, so for a stopped task it is made to. */
static int join(AcTaskWorker *worker, AcTask *task) {
    if (__atomic_load_n(&task->is_done, __ATOMIC_ACQUIRE)) return 1;
    if (task->group->polls_itself || !__atomic_load_n(&task->group->stopped, __ATOMIC_RELAXED) || !ac_poll_signals())
        return ac_scheduler_join(worker, task);
    ac_poll_feign_interrupt(is_cancelled);
    int is_done = ac_scheduler_join(worker, task);
    ac_poll_feign_interrupt(NULL);
    return is_done;
}

void ac_tasks_handle_signals(AcTaskWorker *worker) {
    if (!*worker->signals) return;
    PyGILState_STATE gil = PyGILState_Ensure();
    if (Py_MakePendingCalls() < 0) {
        PyObject *exception = ac_error_fetch(), *earlier = worker->interrupt;
        if (earlier) PyException_SetContext(exception, earlier);
        worker->interrupt = exception;
        stop_running(worker);
    }
    PyGILState_Release(gil);
}

void ac_tasks_join(AcTaskWorker *worker, AcTask *task) {
    while (!join(worker, task)) ac_tasks_handle_signals(worker);
}

/* Returns only when the job is done, even with the exception of a signal handler. */
static int finish(AcTaskWorker *worker, AcJob *job) {
    AcGroup *outer = worker->awaited;
    void *earlier = worker->interrupt, *state = PyEval_SaveThread();
    worker->awaited = &job->group, worker->interrupt = NULL;
    if (job->task.queue) ac_tasks_join(worker, &job->task);
    else ac_scheduler_run(worker, &job->task, &job->group);
    PyObject *interrupt = worker->interrupt;
    worker->awaited = outer, worker->interrupt = earlier;
    PyEval_RestoreThread(state);
    if (interrupt) ac_error_restore(interrupt);
    return interrupt ? -1 : 0;
}

static void free_job(AcJob *job) {
    job->clear(job);
    free(job);
}

static PyObject *consume(AcTaskWorker *worker, AcJob *job) {
    PyObject *result = finish(worker, job) < 0 ? NULL : job->conclude(job);
    free_job(job);
    return result;
}

typedef struct {
    PyObject_HEAD
    AcJob *job; /* NULL once taken */
} Handle;

static PyObject *handle_result(Handle *self, PyObject *unused) {
    AcTaskWorker *worker = ac_worker();
    if (!worker) return NULL;
    AcJob *job = self->job;
    self->job = NULL;
    return job ? consume(worker, job) : PyErr_Format(PyExc_RuntimeError, "this job has no result any more");
}

static PyObject *handle_stop(Handle *self, PyObject *unused) {
    if (self->job) ac_scheduler_stop(&self->job->group);
    Py_RETURN_NONE;
}

static PyObject *handle_discard(Handle *self, PyObject *unused) {
    AcTaskWorker *worker = self->job ? ac_worker() : NULL;
    if (!worker) return self->job ? NULL : Py_NewRef(Py_None);
    AcJob *job = self->job;
    self->job = NULL;
    ac_scheduler_stop(&job->group);
    int status = finish(worker, job);
    free_job(job);
    return status < 0 ? NULL : Py_NewRef(Py_None);
}

static void handle_dealloc(Handle *self) {
    PyObject *pending = ac_take_exception(), *none = handle_discard(self, NULL);
    if (!none) PyErr_WriteUnraisable(NULL);
    Py_XDECREF(none);
    ac_give_exception(pending);
    PyObject_Free(self);
}

static PyMethodDef handle_methods[] = {{"result", (PyCFunction)handle_result, METH_NOARGS},
                                       {"stop", (PyCFunction)handle_stop, METH_NOARGS},
                                       {"discard", (PyCFunction)handle_discard, METH_NOARGS},
                                       {NULL}};

static PyTypeObject handle_type = {PyVarObject_HEAD_INIT(NULL, 0).tp_name = "autoc.job", .tp_basicsize = sizeof(Handle),
                                   .tp_dealloc = (destructor)handle_dealloc, .tp_flags = Py_TPFLAGS_DEFAULT,
                                   .tp_methods = handle_methods};

PyObject *ac_tasks_start(AcTaskWorker *worker, AcJob *job, int later) {
    job->group.owner = worker;
    if (!later || !worker->surplus) return consume(worker, job);
    Handle *handle = PyObject_New(Handle, &handle_type);
    if (!handle) return free_job(job), NULL;
    handle->job = job;
    ac_scheduler_submit(&job->task, &job->group);
    return PyObject_CallMethod(ac_tasks_support, "Job", "N", handle);
}

/* ---- C calls ---- */

enum { MOST_CHILDREN = 1024 }; /* then a fork first waits for the others, so that their memory is freed */

struct AcFork {
    AcTask task;
    const AcForkSite *site; /* NULL if it failed in place */
    AcFork *earlier;
    int rank;
    void *handle;
    PyObject *error;
    max_align_t data[];
};

static void disown_views(const AcForkSite *site, void *data) {
    for (size_t i = 0; i < site->view_count; i++) site->disown((PyObject **)((char *)data + site->first_view) + i);
}

static int is_interrupt(PyObject *error) {
    return PyType_IsSubtype(Py_TYPE(error), (PyTypeObject *)PyExc_KeyboardInterrupt);
}

static PyObject *hold_error(AcTaskWorker *worker) {
    PyObject *error = ac_gil_hold_error();
    if (is_interrupt(error)) stop_running(worker);
    return error;
}

static PyObject *run_call(AcTaskWorker *worker, const AcForkSite *site, void *data) {
    int is_stopped = __atomic_load_n(&worker->group->stopped, __ATOMIC_RELAXED);
    if (is_stopped) ac_error_set(PyExc_KeyboardInterrupt, "");
    PyObject *error = is_stopped || site->run(data) < 0 ? hold_error(worker) : NULL;
    disown_views(site, data);
    return error;
}

typedef struct {
    AcJob job;
    const AcForkSite *site;
    PyObject *error, *kept;
    max_align_t data[];
} CallJob;

static void run_call_job(AcTaskWorker *worker, AcTask *task) {
    CallJob *call = (CallJob *)worker->group;
    call->error = run_call(worker, call->site, call->data);
}

static PyObject *conclude_call_job(AcJob *job) {
    CallJob *call = (CallJob *)job;
    if (!call->error) return call->site->box(call->data);
    ac_error_restore(Py_NewRef(call->error));
    return NULL;
}

static void clear_call_job(AcJob *job) {
    Py_XDECREF(((CallJob *)job)->error);
    Py_DECREF(((CallJob *)job)->kept);
}

PyObject *ac_tasks_launch(const AcForkSite *site, void *data, PyObject *kept) {
    AcTaskWorker *worker = ac_worker();
    CallJob *call = worker ? calloc(1, sizeof *call + site->size) : NULL;
    if (!call) {
        disown_views(site, data);
        return worker ? PyErr_NoMemory() : NULL;
    }
    call->job = (AcJob){.task.run = run_call_job, .conclude = conclude_call_job, .clear = clear_call_job};
    call->site = site, call->kept = Py_NewRef(kept);
    memcpy(call->data, data, site->size);
    return ac_tasks_start(worker, &call->job, 1);
}

static void run_child(AcTaskWorker *worker, AcTask *task) {
    AcFork *call = (AcFork *)task;
    call->error = run_call(worker, call->site, call->data);
}

static AcFork *add_child(AcFork **children, size_t size, void *handle) {
    AcFork *call = malloc(sizeof *call + size);
    if (!call) return NULL;
    *call = (AcFork){.task.is_done = 1, .earlier = *children, .rank = *children ? (*children)->rank + 1 : 0,
                     .handle = handle};
    if (handle) *(AcFork **)handle = call;
    return *children = call;
}

/* The Cython language runs no signal handlers in C code, so Ctrl-C is all that a wait looks for. */
static void join_child(AcTaskWorker *worker, AcFork *call) {
    void *state = ac_release_gil();
    PyObject *interrupt = NULL;
    while (!join(worker, &call->task))
        if (!interrupt && ac_poll_interrupt() < 0) interrupt = hold_error(worker);
    ac_restore_gil(state);
    if (interrupt && call->error) ac_gil_end_hold(call->error, 0);
    if (interrupt) call->error = interrupt;
    if (call->handle && *(AcFork **)call->handle == call && !call->error && call->site) {
        memcpy(call->handle, call->data, call->site->handle_size);
        *(AcFork **)call->handle = NULL;
    }
}

/* Waits for all and frees them, but for the one whose exception counts: Ctrl-C, or else the first. */
static void collect(AcTaskWorker *worker, AcFork **children) {
    AcFork *failed = NULL;
    for (AcFork *call = *children, *earlier; call; call = earlier) {
        join_child(worker, call);
        earlier = call->earlier;
        AcFork *unwanted = call;
        if (call->error && !(failed && is_interrupt(failed->error))) unwanted = failed, failed = call;
        if (!unwanted) continue;
        if (unwanted->handle && *(AcFork **)unwanted->handle == unwanted) *(AcFork **)unwanted->handle = failed;
        if (unwanted->error) ac_gil_end_hold(unwanted->error, 0);
        free(unwanted);
    }
    if (failed) failed->earlier = NULL, failed->rank = 0;
    *children = failed;
    if (!worker->depth) __atomic_store_n(&worker->home.stopped, 0, __ATOMIC_SEQ_CST);
}

int ac_tasks_offer(AcTaskWorker *worker, AcFork **children, const AcForkSite *site, void *data, void *handle) {
    if (*children && (*children)->rank >= MOST_CHILDREN) collect(worker, children);
    AcFork *call = add_child(children, site->size, handle);
    if (!call) {
        disown_views(site, data);
        ac_error_set(PyExc_MemoryError, "");
        return -1;
    }
    call->task.run = run_child, call->site = site;
    memcpy(call->data, data, site->size);
    ac_scheduler_offer(worker, &call->task);
    return 0;
}

int ac_tasks_defer_error(AcFork **children, void *handle) {
    PyObject *error = ac_gil_hold_error();
    AcFork *call = is_interrupt(error) ? NULL : add_child(children, 0, handle);
    if (call) call->error = error;
    else ac_gil_end_hold(error, 1);
    return call ? 0 : -1;
}

static int raise_error(AcFork *call) {
    PyGILState_STATE gil = PyGILState_Ensure();
    ac_error_restore(Py_NewRef(call->error));
    PyGILState_Release(gil);
    return -1;
}

int ac_tasks_get(AcTaskWorker *worker, void *handle) {
    AcFork *call = *(AcFork **)handle;
    join_child(worker, call);
    return call->error ? raise_error(call) : 0;
}

static PyObject *take_error(AcTaskWorker *worker, AcFork **children) {
    collect(worker, children);
    AcFork *failed = *children;
    if (!failed) return NULL;
    PyObject *error = failed->error;
    if (failed->handle && *(AcFork **)failed->handle == failed) *(AcFork **)failed->handle = NULL;
    free(failed);
    *children = NULL;
    return error;
}

int ac_tasks_sync(AcTaskWorker *worker, AcFork **children) {
    PyObject *error = take_error(worker, children);
    if (error) ac_gil_end_hold(error, 1);
    return error ? -1 : 0;
}

void ac_tasks_unwind(AcTaskWorker *worker, AcFork **children) {
    PyObject *own = hold_error(worker), *childs = take_error(worker, children);
    int is_own_raised = !childs || childs == own || is_interrupt(own);
    if (childs) ac_gil_end_hold(childs, !is_own_raised);
    ac_gil_end_hold(own, is_own_raised); /* otherwise it becomes the context */
}

int ac_tasks_poll(AcTaskWorker *worker) {
    if (*worker->signals && ac_poll_interrupt() < 0) return -1;
    if (!ac_scheduler_is_stopped(worker)) return 0;
    ac_error_set(PyExc_KeyboardInterrupt, "");
    return -1;
}
