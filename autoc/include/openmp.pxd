# <omp.h>. A module that cimports this is built with OpenMP.

cdef extern from "<omp.h>" nogil:
    ctypedef struct omp_lock_t:
        pass
    ctypedef struct omp_nest_lock_t:
        pass
    ctypedef enum omp_sched_t:
        omp_sched_static
        omp_sched_dynamic
        omp_sched_guided
        omp_sched_auto
    ctypedef enum omp_proc_bind_t:
        omp_proc_bind_false
        omp_proc_bind_true
        omp_proc_bind_master
        omp_proc_bind_close
        omp_proc_bind_spread

    void omp_set_num_threads(int count)
    int omp_get_num_threads()
    int omp_get_max_threads()
    int omp_get_thread_num()
    int omp_get_num_procs()
    int omp_get_thread_limit()
    int omp_in_parallel()
    int omp_in_final()
    void omp_set_dynamic(int enabled)
    int omp_get_dynamic()
    void omp_set_schedule(omp_sched_t kind, int chunk_size)
    void omp_get_schedule(omp_sched_t *kind, int *chunk_size)
    omp_proc_bind_t omp_get_proc_bind()

    void omp_set_nested(int enabled)
    int omp_get_nested()
    void omp_set_max_active_levels(int levels)
    int omp_get_max_active_levels()
    int omp_get_level()
    int omp_get_active_level()
    int omp_get_ancestor_thread_num(int level)
    int omp_get_team_size(int level)

    void omp_init_lock(omp_lock_t *lock)
    void omp_destroy_lock(omp_lock_t *lock)
    void omp_set_lock(omp_lock_t *lock)
    void omp_unset_lock(omp_lock_t *lock)
    int omp_test_lock(omp_lock_t *lock)
    void omp_init_nest_lock(omp_nest_lock_t *lock)
    void omp_destroy_nest_lock(omp_nest_lock_t *lock)
    void omp_set_nest_lock(omp_nest_lock_t *lock)
    void omp_unset_nest_lock(omp_nest_lock_t *lock)
    int omp_test_nest_lock(omp_nest_lock_t *lock)

    double omp_get_wtime()
    double omp_get_wtick()
