/* Parallel sections. OpenMP supplies the threads; sharing out a loop and waiting are done here, because OpenMP's own
 * barriers hang once a thread has left the section with an exception or a `return`. */
#ifndef AC_PRANGE_H
#define AC_PRANGE_H

#include <pthread.h>

#define AC_OWN_CACHE_LINE __attribute__((aligned(64)))

enum { AC_STATIC = 1, AC_DYNAMIC, AC_GUIDED }; /* OpenMP's numbers */

/* How a section ended. Higher numbers are the jumps out of it. */
enum { AC_SECTION_FAILED = -1, AC_SECTION_DONE, AC_SECTION_BROKE };

typedef struct {
    AC_OWN_CACHE_LINE int stopped;
    AC_OWN_CACHE_LINE uint64_t handed_out;
    uint64_t best_rank; /* see ac_prange_take_turn */
} AcSharedLoop;

typedef struct AcTeam AcTeam;

typedef struct {
    AC_OWN_CACHE_LINE uint64_t stage; /* twice the number of loops begun, plus one after its turn in the latest */
    int sleepers;
    pthread_cond_t advanced;
    AC_OWN_CACHE_LINE AcTeam *team;
    AcSharedLoop *loop;
    int id, peers, schedule;
    uint64_t trips, chunk, next_chunk;
    uint64_t begin, end, chunk_end; /* the piece being run, counted in trips; it may be part of a chunk */
} AcWorker;

typedef void AcWork(AcWorker *worker, void **shared);

struct AcTeam {
    AcSharedLoop loops[2]; /* one is reset while the other is in use */
    AcWorker alone, *workers;
    AcWork *work;
    void **shared, *released_gil;
    PyObject *exception;
    pthread_mutex_t mutex;
    int capacity, polls, outcome, abandoned;
};

/* Gives the number of threads to ask OpenMP for. The GIL is released until the team is closed. */
AC_API int ac_prange_open(AcTeam *team, AcWork *work, void **shared, int threads, int polls);
AC_API void ac_prange_work(AcTeam *team, int id, int peers);
AC_API int ac_prange_close(AcTeam *team);

/* Whether this is the first jump out of the section, and so the one that counts. */
AC_API int ac_prange_leave(AcWorker *worker, int outcome);

/* Hands the pending exception to the team, which keeps the first. */
AC_API AC_COLD void ac_prange_fail(AcWorker *worker);

AC_API void ac_prange_begin(AcWorker *worker, uint64_t trips, int schedule, int64_t chunk);

/* Moves `begin` and `end` to the next piece, or gives 0. */
AC_API int ac_prange_next(AcWorker *worker);

/* After a loop, threads merge their variables in the order of their numbers, so a sum of floats is reproducible. Gives
 * whether this thread's plain variables are the ones to keep so far: those of the last trip, or of the first that
 * left the loop `early`. */
AC_API int ac_prange_take_turn(AcWorker *worker, int early);
AC_API void ac_prange_end_turn(AcWorker *worker);

/* Until every thread has had its turn, or has left the section. */
AC_API void ac_prange_wait(AcWorker *worker);

AC_INLINE int ac_loop_is_stopped(AcWorker *worker) { return __atomic_load_n(&worker->loop->stopped, __ATOMIC_RELAXED); }

AC_INLINE int ac_section_is_abandoned(AcWorker *worker) {
    return __atomic_load_n(&worker->team->abandoned, __ATOMIC_RELAXED);
}

#ifdef _OPENMP /* modules have it; the runtime does not */
#include <omp.h>

static __attribute__((unused)) int ac_run_section(AcWork *work, void **shared, int threads, int polls) {
    AcTeam team;
    threads = ac_prange_open(&team, work, shared, threads > 0 ? threads : omp_get_max_threads(), polls);
#pragma omp parallel num_threads(threads)
    ac_prange_work(&team, omp_get_thread_num(), omp_get_num_threads());
    return ac_prange_close(&team);
}

AC_INLINE void ac_begin_with_runtime_schedule(AcWorker *worker, uint64_t trips) {
    omp_sched_t kind;
    int chunk;
    omp_get_schedule(&kind, &chunk);
    int schedule = kind & 0xff; /* without the modifiers */
    ac_prange_begin(worker, trips, schedule <= AC_GUIDED ? schedule : AC_STATIC, schedule <= AC_GUIDED ? chunk : 0);
}
#endif

#endif
