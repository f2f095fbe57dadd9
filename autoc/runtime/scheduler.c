/* Few forks become tasks, so a queue can be a linked list under a plain lock. Its owner takes back the very task that
 * it is waiting for, and a thief takes the oldest, which is likely to be the largest.
 *
 * A thread that finds nothing to do looks for a while, and then sleeps. It counts itself as a sleeper before its last
 * look, and whoever makes work or finishes a task reads that count afterwards, so no wake-up is lost. */
#include "autoc.h"

#include <sched.h>
#include <signal.h>
#include <time.h>

#include "scheduler.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_SEQ_CST)

enum {
    WANTED_TASKS = 3, /* a recursion of depth n offers about n to this power */
    LOOKS_BEFORE_SLEEP = 100,
    NAP_NANOSECONDS = 20000000, /* between looks at `signals` */
    STACK_SIZE = 16 << 20,
};

typedef struct {
    pthread_cond_t alarm;
    int sleepers;
} Bed;

AC_THREAD_LOCAL AcTaskWorker *ac_scheduler_worker;

static const int no_signals;
static int thread_count = 1, wanted_tasks;
static void (*start_hook)(AcTaskWorker *), (*end_hook)(AcTaskWorker *);
static pthread_key_t leaving;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for the beds and the pool, and for adding workers */
static AcTaskWorker *workers;
static AcQueue submitted = {.lock = PTHREAD_MUTEX_INITIALIZER};
static Bed idle = {PTHREAD_COND_INITIALIZER}, joining = {PTHREAD_COND_INITIALIZER};
static int is_pool_started, pauses;

/* ---- Queues ---- */

static void put(AcQueue *queue, AcTask *task) {
    task->queue = queue, task->newer = NULL, task->is_done = 0;
    pthread_mutex_lock(&queue->lock);
    task->is_queued = 1, task->older = queue->newest;
    if (queue->newest) queue->newest->newer = task;
    else STORE(queue->oldest, task);
    queue->newest = task;
    __atomic_store_n(&queue->room, queue->room - 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&queue->lock);
}

static void take_out(AcQueue *queue, AcTask *task) {
    if (task->older) task->older->newer = task->newer;
    else __atomic_store_n(&queue->oldest, task->newer, __ATOMIC_RELAXED);
    *(task->newer ? &task->newer->older : &queue->newest) = task->older;
    task->is_queued = 0;
    __atomic_store_n(&queue->room, queue->room + 1, __ATOMIC_RELAXED);
}

static int take_back(AcTask *task) {
    pthread_mutex_lock(&task->queue->lock);
    int is_ours = task->is_queued;
    if (is_ours) take_out(task->queue, task);
    pthread_mutex_unlock(&task->queue->lock);
    return is_ours;
}

static int may_take(const AcTaskWorker *thief, const AcGroup *only, const AcTask *task) {
    return only ? task->group == only : thief->is_in_pool || task->group->owner == thief;
}

static AcTask *steal_from(AcQueue *queue, AcTaskWorker *thief, const AcGroup *only) {
    if (!LOAD(queue->oldest)) return NULL;
    pthread_mutex_lock(&queue->lock);
    AcTask *task = queue->oldest;
    while (task && !may_take(thief, only, task)) task = task->newer;
    if (task) take_out(queue, task);
    pthread_mutex_unlock(&queue->lock);
    return task;
}

/* Each thief starts at its own neighbour, so that they do not all rob one worker. */
static AcTask *steal(AcTaskWorker *thief, const AcGroup *only) {
    if (ac_stack_pointer() < thief->floor) return NULL;
    AcTask *task = only ? NULL : steal_from(&submitted, thief, NULL);
    for (AcTaskWorker *victim = thief; !task;) {
        victim = victim->next ? victim->next : LOAD(workers);
        task = steal_from(&victim->queue, thief, only);
        if (victim == thief) break;
    }
    return task;
}

/* ---- Sleeping ---- */

static void wake(Bed *bed) {
    if (!LOAD(bed->sleepers)) return;
    pthread_mutex_lock(&lock);
    STORE(bed->sleepers, 0);
    pthread_cond_broadcast(&bed->alarm);
    pthread_mutex_unlock(&lock);
}

static void sleep_in(Bed *bed, AcTaskWorker *worker) {
    if (worker->signals == &no_signals) {
        pthread_cond_wait(&bed->alarm, &lock);
        return;
    }
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NAP_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000, until.tv_nsec %= 1000000000;
    pthread_cond_timedwait(&bed->alarm, &lock, &until);
}

/* A task to run; or NULL once `*reason` is set, or after a sleep. */
static AcTask *find_task(AcTaskWorker *worker, const AcGroup *only, Bed *bed, const int *reason) {
    AcTask *task = NULL;
    for (int looks = 0; looks < LOOKS_BEFORE_SLEEP; looks++) {
        if (LOAD(*reason) || (task = steal(worker, only))) return task;
        sched_yield();
    }
    pthread_mutex_lock(&lock);
    STORE(bed->sleepers, 1);
    if (!LOAD(*reason) && !(task = steal(worker, only))) sleep_in(bed, worker);
    pthread_mutex_unlock(&lock);
    return task;
}

/* ---- Running ---- */

static void enter_group(AcTaskWorker *worker, AcGroup *group) {
    worker->group = group;
    if (LOAD(group->stopped)) STORE(worker->limit, UINTPTR_MAX);
}

void ac_scheduler_run(AcTaskWorker *worker, AcTask *task, AcGroup *group) {
    AcGroup *outer = worker->group;
    enter_group(worker, group);
    worker->depth++;
    task->run(worker, task);
    worker->depth--;
    enter_group(worker, outer);
}

static void run_queued(AcTaskWorker *worker, AcTask *task) {
    ac_scheduler_run(worker, task, task->group);
    STORE(task->is_done, 1); /* from here on, its joiner may free it */
    wake(&joining);
}

int ac_scheduler_join(AcTaskWorker *worker, AcTask *task) {
    if (!LOAD(task->is_done) && take_back(task)) run_queued(worker, task);
    if (LOAD(task->is_done)) return 1;
    for (int is_stopped = LOAD(task->group->stopped); !LOAD(task->is_done);) {
        /* A task of another group could hold up one that is running here, or one that should stop. */
        AcTask *other = find_task(worker, worker->depth || is_stopped ? task->group : NULL, &joining, &task->is_done);
        if (other) run_queued(worker, other);
        if (*worker->signals || is_stopped != LOAD(task->group->stopped)) return LOAD(task->is_done);
    }
    return 1;
}

void ac_scheduler_stop(AcGroup *group) {
    STORE(group->stopped, 1);
    for (AcTaskWorker *worker = LOAD(workers); worker; worker = worker->next) STORE(worker->limit, UINTPTR_MAX);
}

int ac_scheduler_is_stopped(AcTaskWorker *worker) {
    STORE(worker->limit, worker->floor);
    enter_group(worker, worker->group);
    return LOAD(worker->group->stopped);
}

/* ---- Workers ---- */

static void reset(AcTaskWorker *worker) {
    worker->queue.room = wanted_tasks;
    worker->queue.oldest = worker->queue.newest = NULL;
    pthread_mutex_init(&worker->queue.lock, NULL);
}

/* Needs the lock. */
static AcTaskWorker *spare_worker(int is_in_pool) {
    AcTaskWorker *worker = workers;
    while (worker && worker->is_in_use) worker = worker->next;
    if (!worker) {
        enum { LINE = 128, SIZE = (sizeof(AcTaskWorker) + LINE - 1) / LINE * LINE }; /* no two share a cache line */
        if (!(worker = aligned_alloc(LINE, SIZE))) return NULL;
        *worker = (AcTaskWorker){.surplus = wanted_tasks ? 2 * thread_count : 0, .home.owner = worker, .next = workers};
        reset(worker);
        STORE(workers, worker);
    }
    worker->is_in_use = 1, worker->is_in_pool = is_in_pool;
    worker->group = &worker->home, worker->signals = &no_signals, worker->depth = 0, worker->floor = 0;
    return worker;
}

static void adopt(AcTaskWorker *worker) {
    ac_scheduler_worker = worker;
    if (start_hook) start_hook(worker);
    STORE(worker->limit, worker->floor);
}

static void release(void *worker) {
    pthread_mutex_lock(&lock);
    ((AcTaskWorker *)worker)->is_in_use = 0;
    pthread_mutex_unlock(&lock);
    ac_scheduler_worker = NULL;
}

AcTaskWorker *ac_scheduler_enrol(void) {
    pthread_mutex_lock(&lock);
    AcTaskWorker *worker = spare_worker(0);
    pthread_mutex_unlock(&lock);
    if (worker) {
        pthread_setspecific(leaving, worker);
        adopt(worker);
    }
    return worker;
}

static void *serve(void *argument) {
    AcTaskWorker *worker = argument;
    adopt(worker);
    while (!LOAD(pauses)) {
        AcTask *task = find_task(worker, NULL, &idle, &pauses);
        if (task) run_queued(worker, task);
    }
    if (end_hook) end_hook(worker);
    return NULL;
}

/* With fewer threads than it asks for, or none, every task is still run by its joiner. */
AC_COLD static void start_pool(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t blocked, before; /* so that a signal interrupts the system call of a thread that can handle it */
    sigfillset(&blocked);
    for (const int *fault = (int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, 0}; *fault; fault++) sigdelset(&blocked, *fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    pthread_mutex_lock(&lock);
    if (!is_pool_started && !pauses) {
        STORE(is_pool_started, 1);
        AcTaskWorker *worker;
        for (int i = 1; i < thread_count && (worker = spare_worker(1)); i++)
            if (pthread_create(&worker->thread, &attributes, serve, worker) != 0) worker->is_in_use = 0;
    }
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

static void publish(AcQueue *queue, AcTask *task, AcGroup *group) {
    task->group = group;
    put(queue, task);
    if (ac_unlikely(!LOAD(is_pool_started))) start_pool();
    wake(&idle);
    wake(&joining);
}

void ac_scheduler_offer(AcTaskWorker *worker, AcTask *task) { publish(&worker->queue, task, worker->group); }

void ac_scheduler_submit(AcTask *task, AcGroup *group) { publish(&submitted, task, group); }

/* ---- fork() ---- */

static pthread_mutex_t retiring = PTHREAD_MUTEX_INITIALIZER;
static AC_THREAD_LOCAL int own_pauses;

void ac_scheduler_pause(void) {
    AcTaskWorker *self = ac_scheduler_worker;
    if (self && self->depth) return; /* the pool may be waiting for the very task that forks */
    pthread_mutex_lock(&retiring);
    pthread_mutex_lock(&lock);
    STORE(pauses, pauses + 1);
    own_pauses++;
    pthread_cond_broadcast(&idle.alarm);
    for (AcTaskWorker *worker = workers; worker; worker = worker->next) {
        if (!worker->is_in_use || !worker->is_in_pool) continue;
        pthread_mutex_unlock(&lock);
        pthread_join(worker->thread, NULL);
        pthread_mutex_lock(&lock);
        worker->is_in_use = 0;
    }
    STORE(is_pool_started, 0);
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&retiring);
}

void ac_scheduler_unpause(void) {
    if (!own_pauses) return;
    own_pauses--;
    pthread_mutex_lock(&lock);
    STORE(pauses, pauses - 1);
    pthread_mutex_unlock(&lock);
    if (LOAD(submitted.oldest)) start_pool();
}

static void before_fork(void) {
    pthread_mutex_lock(&lock);
    pthread_mutex_lock(&submitted.lock);
}

static void after_fork(void) {
    pthread_mutex_unlock(&submitted.lock);
    pthread_mutex_unlock(&lock);
}

/* Only this thread is left, with its own tasks. */
static void in_child(void) {
    AcTaskWorker *self = ac_scheduler_worker;
    for (AcTaskWorker *worker = workers; worker; worker = worker->next) {
        if (worker == self) pthread_mutex_init(&worker->queue.lock, NULL);
        else reset(worker), worker->is_in_use = 0;
    }
    for (AcTask *task = submitted.oldest; task; task = task->newer)
        if (task->group->owner != self) take_out(&submitted, task);
    idle = joining = (Bed){PTHREAD_COND_INITIALIZER};
    pthread_mutex_init(&retiring, NULL);
    is_pool_started = 0, pauses = own_pauses;
    after_fork();
}

void ac_scheduler_configure(int threads, void (*start)(AcTaskWorker *), void (*end)(AcTaskWorker *)) {
    thread_count = threads, wanted_tasks = threads > 1 ? WANTED_TASKS : 0;
    start_hook = start, end_hook = end;
    pthread_key_create(&leaving, release);
    pthread_atfork(before_fork, after_fork, in_child);
}
