/* A work-stealing scheduler for calls that never block. It knows nothing of Python.
 *
 * A fork is a plain call unless the worker's queue is nearly empty. So only the few outermost forks of a recursion
 * become tasks, each theft makes room for one more, and all other forks cost one load and one branch. */
#ifndef AC_SCHEDULER_H
#define AC_SCHEDULER_H

#include <pthread.h>
#include <stdint.h>

typedef struct AcTask AcTask;
typedef struct AcTaskWorker AcTaskWorker;

/* The tasks that stem from one call. Of the threads outside the pool, only its owner helps with them. */
typedef struct {
    AcTaskWorker *owner;
    int stopped;
    int polls_itself; /* for the scheduler's user: every loop of its tasks asks `ac_is_poll_due` */
} AcGroup;

typedef struct {
    int room; /* how many more tasks are wanted; negative if there are more than that already */
    AcTask *oldest, *newest;
    pthread_mutex_t lock;
} AcQueue;

struct AcTask {
    void (*run)(AcTaskWorker *worker, AcTask *task);
    AcGroup *group;
    AcQueue *queue; /* the one that it was put in */
    AcTask *older, *newer;
    int is_queued, is_done;
};

/* Each thread that forks has one. It is never freed, so a thief may look at any time. */
struct AcTaskWorker {
    uintptr_t limit; /* `floor`, or above any stack once a group has been stopped */
    const volatile int *signals;
    int surplus; /* how far `room` may go below zero for a function that has offered a task already */
    AcQueue queue;

    uintptr_t floor; /* with its stack below this, the thread takes on no further tasks */
    AcGroup *group;  /* of the task that is running, or else `home` */
    AcGroup home;
    int depth; /* of the tasks that are running */
    int is_in_pool, is_in_use;
    pthread_t thread;
    AcTaskWorker *next;

    /* For the scheduler's user. */
    void *thread_state, *interrupt;
    AcGroup *awaited;
};

/* Once, before anything else. The hooks run on each worker's own thread: `start` may set `floor` and `signals`, and
 * `end` is only for the pool, which has one thread fewer than `threads` and starts with the first task. */
AC_API void ac_scheduler_configure(int threads, void (*start)(AcTaskWorker *), void (*end)(AcTaskWorker *));

/* This thread's worker, which `ac_scheduler_enrol` makes. NULL without memory. */
AC_API AC_THREAD_LOCAL AcTaskWorker *ac_scheduler_worker;
AC_API AcTaskWorker *ac_scheduler_enrol(void);

/* The caller sets `run`, and keeps the task alive until it has been joined. An offered task belongs to the group that
 * is running. A submitted one has a group of its own, and any thread may join it. */
AC_API void ac_scheduler_offer(AcTaskWorker *worker, AcTask *task);
AC_API void ac_scheduler_submit(AcTask *task, AcGroup *group);
AC_API void ac_scheduler_run(AcTaskWorker *worker, AcTask *task, AcGroup *group);

/* Runs the task, or others while a thief has it. Returns 1 when it is done; or 0 if, before that, `*signals` is set
 * or its group gets stopped. */
AC_API int ac_scheduler_join(AcTaskWorker *worker, AcTask *task);

/* Makes `ac_is_poll_due` true for whoever runs the group's tasks. What they do then is up to them. */
AC_API void ac_scheduler_stop(AcGroup *group);
AC_API int ac_scheduler_is_stopped(AcTaskWorker *worker);

/* Around fork(): ends the pool's threads, once each has finished its task; and lets them start again. */
AC_API void ac_scheduler_pause(void);
AC_API void ac_scheduler_unpause(void);

AC_INLINE int ac_is_task_wanted(AcTaskWorker *worker, int has_offered) {
    return ac_unlikely(__atomic_load_n(&worker->queue.room, __ATOMIC_RELAXED) > (has_offered ? -worker->surplus : 0));
}

AC_INLINE int ac_is_poll_due(AcTaskWorker *worker) {
    return ac_unlikely(ac_stack_pointer() < __atomic_load_n(&worker->limit, __ATOMIC_RELAXED)) ||
           ac_unlikely(*worker->signals);
}

#endif
