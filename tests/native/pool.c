/* Drives the pool from several threads at once, for ThreadSanitizer. The tasks write plain memory, so a missing
 * happens-before edge is a reported race. */
#include "pool.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CALLERS = 3, ROUNDS = 1500, MOST_TASKS = 50, MOST_THREADS = 6 };

typedef struct {
    int threads, nests;
    int runs[MOST_TASKS], by_worker[MOST_THREADS];
} Tally;

static void require(int holds, const char *claim) {
    if (!holds) {
        fprintf(stderr, "pool: not true that %s\n", claim);
        exit(1);
    }
}

static int run_loop(int count, int threads, int nests);

static void count_task(void *context, int64_t index, int worker) {
    Tally *tally = context;
    require(worker >= 0 && worker < tally->threads, "a worker's number is below the thread count");
    tally->runs[index]++;
    tally->by_worker[worker]++;
    if (tally->nests) {
        run_loop(3, 2, 0);
        usleep(20);
    }
}

/* Returns how many tasks the pool's own threads took. */
static int run_loop(int count, int threads, int nests) {
    Tally tally = {.threads = threads, .nests = nests};
    pr_parallel_for(count, threads, count_task, &tally);
    for (int i = 0; i < MOST_TASKS; i++)
        require(tally.runs[i] == (i < count), "each task runs once");
    return count - tally.by_worker[0];
}

static void *call(void *shared_tasks) {
    for (int round = 0; round < ROUNDS; round++) {
        *(int *)shared_tasks += run_loop(round % (MOST_TASKS + 1), 1 + round % MOST_THREADS, round % 17 == 0);
        if (round % 100 == 0)
            usleep(2000); /* long enough for idle workers to fall asleep */
    }
    return NULL;
}

int main(void) {
    pthread_t callers[CALLERS];
    int shared_tasks[CALLERS] = {0}, total = 0;
    for (int i = 0; i < CALLERS; i++)
        require(!pthread_create(callers + i, NULL, call, shared_tasks + i), "a caller starts");
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
        total += shared_tasks[i];
    }
    require(total > 0, "workers take tasks");
    printf("pool: workers took %d tasks\n", total);
}
