/* What joins the scheduler to Python: jobs that a Python function waits for, and forks of `nogil` C calls. */
#ifndef AC_TASKS_H
#define AC_TASKS_H

#include "scheduler.h"

/* Gives a new lambda cells of its own. `cells` has a letter for each: an object, a C variable, or `-` for shared. */
AC_API int ac_tasks_snapshot(PyObject *function, const char *cells);

/* This thread's worker, with or without the GIL; NULL with an exception. */
AC_API AcTaskWorker *ac_tasks_enrol(void);
AC_INLINE AcTaskWorker *ac_worker(void) {
    return ac_likely(ac_scheduler_worker) ? ac_scheduler_worker : ac_tasks_enrol();
}

/* The module autoc.tasks.jobs, once any thread has a worker. */
AC_API PyObject *ac_tasks_support;

/* ---- Jobs ---- */

typedef struct AcJob AcJob;

/* The start of a block from `malloc`. */
struct AcJob {
    AcGroup group;
    AcTask task;
    PyObject *(*conclude)(AcJob *job); /* the result, or NULL with the exception */
    void (*clear)(AcJob *job);
};

/* Takes over a job that has its three functions. Gives its result; or with `later`, if there is a pool to run it
 * meanwhile, an autoc.tasks.jobs.Job. */
AC_API PyObject *ac_tasks_start(AcTaskWorker *worker, AcJob *job, int later);

/* Without the GIL, for the job that this thread is waiting for. A signal handler that raises stops it. */
AC_API void ac_tasks_handle_signals(AcTaskWorker *worker);
AC_API void ac_tasks_join(AcTaskWorker *worker, AcTask *task);

/* ---- Kernels; see kernel.h ---- */

typedef struct AcWayIn AcWayIn;

/* As ac_tasks_start; or NotImplemented, having done nothing, if the arguments or the globals do not fit. After the
 * `count` arguments come the identities of the functions that are assumed: their code objects, or their C entries. */
AC_API PyObject *ac_kernel_start(AcWayIn *way, AcModule *module, PyObject *resumptions, PyObject *const *arguments,
                                 int count, int later);

AC_INLINE int ac_has_identity(PyObject *object, void *identity, AcModule *module) {
    PyFunctionObject *function = (PyFunctionObject *)object;
    return ac_is_function(object) && function->func_globals == module->globals &&
           ((void *)function->func_code == identity || (void *)function->vectorcall == identity);
}

/* ---- C calls ---- */

/* One place in the source. The data of a call is a struct: first its handle, then its arguments. A handle is a
 * pointer to the AcFork, or NULL once there is nothing to wait for, and then the result. */
typedef struct {
    int (*run)(void *data);       /* 0 or -1, without the GIL */
    PyObject *(*box)(void *data); /* the result; only for jobs */
    void (*disown)(PyObject **view);
    size_t size, handle_size;
    size_t first_view, view_count; /* the offset and number of the memoryviews that the data owns */
} AcForkSite;

typedef struct AcFork AcFork;

/* As ac_tasks_start with `later`. `kept` is what the arguments point into. */
AC_API PyObject *ac_tasks_launch(const AcForkSite *site, void *data, PyObject *kept);

/* These need no GIL. A function keeps its pending forks in `*children`; `handle` is NULL if nobody will ask. */
AC_API int ac_tasks_offer(AcTaskWorker *worker, AcFork **children, const AcForkSite *site, void *data, void *handle);
AC_API AC_COLD int ac_tasks_defer_error(AcFork **children, void *handle);
AC_API int ac_tasks_get(AcTaskWorker *worker, void *handle);
AC_API int ac_tasks_sync(AcTaskWorker *worker, AcFork **children);
AC_API AC_COLD void ac_tasks_unwind(AcTaskWorker *worker, AcFork **children); /* a sync with an exception pending */
AC_API AC_COLD int ac_tasks_poll(AcTaskWorker *worker);

#endif
