/* The scheduler alone, under ThreadSanitizer. Tasks share plain memory, so a missing ordering is a reported race. */
#include <assert.h>
#include <stdio.h>
#include <unistd.h>

#include "scheduler.c"

enum { THREADS = 4, CALLERS = 3, ROUNDS = 60, LEAVES = 2000, WIDTH = 5 };

typedef struct {
    AcTask task;
    AcTaskWorker *forker;
    int *cells, count;
    long sum;
} Part;

static int thefts, stops;

static void join(AcTaskWorker *worker, AcTask *task) {
    while (!ac_scheduler_join(worker, task)) assert(LOAD(task->group->stopped));
}

static void count_up(AcTaskWorker *worker, AcTask *task) {
    Part *whole = (Part *)task, parts[WIDTH];
    if (whole->forker != worker) __atomic_add_fetch(&thefts, 1, __ATOMIC_RELAXED);
    if (whole->count == 1) {
        whole->sum = ++*whole->cells;
        if (*whole->cells % 16 == 0 && (uintptr_t)whole->cells % 256 == 0) sched_yield();
        return;
    }
    int offered[WIDTH], count = whole->count < WIDTH ? whole->count : WIDTH, has_offered = 0;
    for (int i = 0; i < count; i++) {
        int from = whole->count * i / count, to = whole->count * (i + 1) / count;
        parts[i] = (Part){{count_up}, worker, whole->cells + from, to - from};
        has_offered |= offered[i] = ac_is_task_wanted(worker, has_offered);
        if (offered[i]) ac_scheduler_offer(worker, &parts[i].task);
        else count_up(worker, &parts[i].task);
    }
    for (int i = 0; i < count; i++) {
        int which = whole->count % 2 ? i : count - 1 - i;
        if (offered[which]) join(worker, &parts[which].task);
        whole->sum += parts[which].sum;
    }
}

/* A tree of tasks whose leaves end only when their group is stopped. */
static void spin(AcTaskWorker *worker, AcTask *task) {
    Part *whole = (Part *)task, half = {{spin}, worker, whole->cells, whole->count - 1};
    if (whole->count) ac_scheduler_offer(worker, &half.task);
    while (!ac_is_poll_due(worker) || !ac_scheduler_is_stopped(worker)) sched_yield();
    if (whole->count) join(worker, &half.task);
    __atomic_add_fetch(&stops, 1, __ATOMIC_RELAXED);
}

static void *call(void *unused) {
    AcTaskWorker *worker = ac_scheduler_enrol();
    int *cells = calloc(2 * LEAVES, sizeof *cells);
    for (int round = 1; round <= ROUNDS; round++) {
        AcGroup groups[3] = {{worker}, {worker}, {worker}};
        Part now = {{count_up}, worker, cells, LEAVES}, later = {{count_up}, worker, cells + LEAVES, LEAVES};
        Part endless = {{spin}, worker, NULL, 3};
        ac_scheduler_submit(&later.task, &groups[0]);
        ac_scheduler_run(worker, &now.task, &groups[1]);
        join(worker, &later.task);
        assert(now.sum == (long)round * LEAVES && later.sum == now.sum);
        if (round % 6 == 0) {
            ac_scheduler_submit(&endless.task, &groups[2]);
            usleep(round * 20);
            ac_scheduler_stop(&groups[2]);
            join(worker, &endless.task);
        }
        if (round % 10 == 0) usleep(3000); /* so that the pool falls asleep */
        if (round % 20 == 0) ac_scheduler_pause(), ac_scheduler_unpause();
    }
    for (int i = 0; i < 2 * LEAVES; i++) assert(cells[i] == ROUNDS);
    free(cells);
    return NULL;
}

int main(void) {
    ac_scheduler_configure(THREADS, NULL, NULL);
    for (int wave = 0; wave < 2; wave++) { /* the second takes over the first's workers */
        pthread_t callers[CALLERS];
        for (int i = 0; i < CALLERS; i++) pthread_create(&callers[i], NULL, call, NULL);
        for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
    }
    ac_scheduler_pause();
    printf("%d %d\n", thefts, stops);
    return 0;
}
