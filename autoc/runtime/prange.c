/* A team of threads. Each counts its progress in `stage`, and all waiting is for another's stage to be high enough. A
 * thread that has left the section is past every stage. */
#include "autoc.h"
#include "prange.h"

#include <time.h>

#define LEFT UINT64_MAX
enum { LONGEST_PIECE = 65536, SPINS = 4000, NANOSECONDS_BETWEEN_POLLS = 50000000 };

/* ---- Threads ---- */

/* OpenMP's threads do not survive a fork, and it would wait for them for ever. */
static __thread enum { NO_POOL, POOL, POOL_OF_PARENT } pool;
static pthread_key_t thread_state_key;

static void after_fork(void) {
    if (pool == POOL) pool = POOL_OF_PARENT;
}

static void delete_thread_state(void *state) {
    if (!Py_IsInitialized()) return;
    PyEval_RestoreThread(state);
    PyThreadState_Clear(state);
    PyThreadState_DeleteCurrent();
}

__attribute__((constructor)) static void set_up(void) {
    pthread_key_create(&thread_state_key, delete_thread_state);
    pthread_atfork(NULL, NULL, after_fork);
}

/* An exception must outlast the `with gil` that raised it. The state is kept for the thread's life, so that a section
 * which raises nothing never needs the GIL. */
static void give_thread_a_state(void) {
    if (PyGILState_GetThisThreadState()) return;
    pthread_setspecific(thread_state_key, PyThreadState_New(PyInterpreterState_Main()));
}

/* ---- Waiting ---- */

static int has_reached(AcWorker *other, uint64_t stage) {
    return __atomic_load_n(&other->stage, __ATOMIC_SEQ_CST) >= stage;
}

static void advance(AcWorker *worker, uint64_t stage) {
    __atomic_store_n(&worker->stage, stage, __ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&worker->sleepers, __ATOMIC_SEQ_CST)) return;
    pthread_mutex_lock(&worker->team->mutex);
    pthread_cond_broadcast(&worker->advanced);
    pthread_mutex_unlock(&worker->team->mutex);
}

static void nap(AcTeam *team, AcWorker *other, uint64_t stage) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += NANOSECONDS_BETWEEN_POLLS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&team->mutex);
    __atomic_add_fetch(&other->sleepers, 1, __ATOMIC_SEQ_CST);
    if (!has_reached(other, stage)) pthread_cond_timedwait(&other->advanced, &team->mutex, &until);
    __atomic_sub_fetch(&other->sleepers, 1, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&team->mutex);
}

/* For the threads numbered from `first` up to `stop`. Only the main thread can see Ctrl-C, so it looks meanwhile. */
static void wait_for(AcWorker *worker, int first, int stop, uint64_t stage) {
    AcTeam *team = worker->team;
    void *released_gil = NULL;
    for (int id = stop - 1, spins = 0; id >= first; id--) {
        while (!has_reached(&team->workers[id], stage)) {
            if (!spins) released_gil = ac_release_gil();
            if (spins < SPINS) {
                spins++;
#ifdef __x86_64__
                __builtin_ia32_pause();
#endif
                continue;
            }
            nap(team, &team->workers[id], stage);
            if (team->polls && ac_interrupt_due() && ac_poll_interrupt() < 0) ac_prange_fail(worker);
        }
    }
    ac_restore_gil(released_gil);
}

/* ---- Sections ---- */

int ac_prange_open(AcTeam *team, AcWork *work, void **shared, int threads, int polls) {
    *team = (AcTeam){.work = work, .shared = shared, .polls = polls, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (threads > 1 && pool != POOL_OF_PARENT)
        team->workers = aligned_alloc(_Alignof(AcWorker), threads * sizeof(AcWorker));
    if (team->workers) pool = POOL;
    else team->workers = &team->alone, threads = 1;
    for (int id = 0; id < threads; id++)
        team->workers[id] = (AcWorker){.team = team, .id = id, .advanced = PTHREAD_COND_INITIALIZER};
    team->released_gil = ac_release_gil();
    return team->capacity = threads;
}

void ac_prange_work(AcTeam *team, int id, int peers) {
    AcWorker *worker = &team->workers[id];
    worker->peers = peers;
    give_thread_a_state();
    team->work(worker, team->shared);
    advance(worker, LEFT);
    if (!id && team->polls) wait_for(worker, 1, peers, LEFT);
}

int ac_prange_close(AcTeam *team) {
    for (int id = 0; id < team->capacity; id++) pthread_cond_destroy(&team->workers[id].advanced);
    pthread_mutex_destroy(&team->mutex);
    if (team->workers != &team->alone) free(team->workers);
    ac_restore_gil(team->released_gil);
    if (!team->exception) return team->outcome ? team->outcome : team->loops[1].stopped;
    ac_gil_end_hold(team->exception, 1);
    return AC_SECTION_FAILED;
}

static void stop(AcSharedLoop *loop) { __atomic_store_n(&loop->stopped, AC_SECTION_BROKE, __ATOMIC_RELAXED); }

static void abandon(AcTeam *team) {
    __atomic_store_n(&team->abandoned, 1, __ATOMIC_RELAXED);
    stop(&team->loops[0]);
    stop(&team->loops[1]);
}

int ac_prange_leave(AcWorker *worker, int outcome) {
    int none = AC_SECTION_DONE;
    abandon(worker->team);
    return __atomic_compare_exchange_n(&worker->team->outcome, &none, outcome, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void ac_prange_fail(AcWorker *worker) {
    AcTeam *team = worker->team;
    abandon(team);
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *exception = ac_error_fetch();
    if (team->exception) Py_DECREF(exception);
    else team->exception = exception;
    PyGILState_Release(gil);
}

/* ---- Loops ---- */

void ac_prange_begin(AcWorker *worker, uint64_t trips, int schedule, int64_t chunk) {
    uint64_t number = worker->stage / 2 + 1, id = worker->id;
    worker->loop = &worker->team->loops[number % 2];
    worker->schedule = schedule;
    worker->trips = trips;
    worker->chunk = chunk > 0 ? (uint64_t)chunk : 1;
    worker->next_chunk = id;
    worker->begin = LEFT;
    worker->end = worker->chunk_end = 0;
    if (schedule == AC_STATIC && chunk <= 0) { /* one block each */
        uint64_t share = trips / worker->peers, longer = trips % worker->peers;
        worker->end = id * share + Py_MIN(id, longer);
        worker->chunk_end = worker->end + share + (id < longer);
        worker->trips = 0;
    }
    advance(worker, 2 * number);
}

static int take_chunk(AcWorker *worker) {
    uint64_t first, size = worker->chunk, *handed_out = &worker->loop->handed_out;
    if (worker->schedule == AC_STATIC) {
        if (__builtin_mul_overflow(worker->next_chunk, size, &first) || first >= worker->trips) return 0;
        worker->next_chunk += worker->peers;
        size = Py_MIN(size, worker->trips - first);
    } else {
        first = __atomic_load_n(handed_out, __ATOMIC_RELAXED);
        do {
            if (first >= worker->trips) return 0;
            uint64_t left = worker->trips - first;
            size = worker->schedule == AC_GUIDED ? Py_MAX(worker->chunk, left / worker->peers) : worker->chunk;
            size = Py_MIN(size, left);
        } while (!__atomic_compare_exchange_n(handed_out, &first, first + size, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    }
    worker->end = first;
    worker->chunk_end = first + size;
    return 1;
}

int ac_prange_next(AcWorker *worker) {
    if (ac_loop_is_stopped(worker) || ac_section_is_abandoned(worker)) return 0;
    if (worker->end == worker->chunk_end && !take_chunk(worker)) return 0;
    worker->begin = worker->end;
    worker->end += Py_MIN(worker->chunk_end - worker->end, LONGEST_PIECE);
    return 1;
}

int ac_prange_take_turn(AcWorker *worker, int early) {
    if (early) stop(worker->loop);
    wait_for(worker, 0, worker->id, worker->stage + 1);
    /* A thread that has not begun this loop may still be reading what the one before left. */
    if (worker->stage > 2) wait_for(worker, worker->id, worker->peers, worker->stage);
    AcSharedLoop *following = &worker->team->loops[(worker->stage / 2 + 1) % 2];
    following->handed_out = following->best_rank = 0;
    __atomic_store_n(&following->stopped, 0, __ATOMIC_RELAXED);
    uint64_t rank = worker->begin == LEFT ? 0 : early ? UINT64_MAX - worker->begin : worker->begin + 1;
    if (rank <= worker->loop->best_rank) return 0;
    worker->loop->best_rank = rank;
    return 1;
}

void ac_prange_end_turn(AcWorker *worker) { advance(worker, worker->stage + 1); }

void ac_prange_wait(AcWorker *worker) { wait_for(worker, 0, worker->peers, worker->stage); }
