/* The thread pool that every parallel stage runs on (pool.h). It takes a task and a count, deals the indices into
 * one share for each thread, and returns when all are done. */
#include "pool.h"
#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#ifdef __x86_64__
#include <xmmintrin.h>
static void relax(void) { _mm_pause(); }
#define DEFAULT_FLOAT_MODE 0x1F80 /* MXCSR: round to nearest, keep subnormals, no traps */
static uint64_t swap_float_mode(uint64_t mode) {
    uint64_t before = _mm_getcsr();
    _mm_setcsr((unsigned)mode);
    return before;
}
#else
static void relax(void) { __asm__ volatile("yield"); }
#define DEFAULT_FLOAT_MODE 0 /* FPCR, likewise */
static uint64_t swap_float_mode(uint64_t mode) {
    uint64_t before;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(before) : "r"(mode));
    return before;
}
#endif

/* Waking a sleeping thread takes as long as a small frame, so an idle worker polls this long before it sleeps. */
#define WATCH_SECONDS 1e-3
#define STACK_BYTES (1 << 20)

/* The indices that a worker has yet to do, as first << 32 | end. Each share has cache lines of its own. */
typedef struct {
    _Alignas(128) _Atomic uint64_t range;
} Share;

typedef struct {
    PrTask task;
    void *context;
    int threads;
    Share *shares;
} Loop;

static struct {
    atomic_flag taken;      /* held for the length of a call */
    int started;            /* workers, guarded by `taken` */
    Loop *_Atomic loop;     /* on the caller's stack; NULL between calls */
    atomic_uint generation; /* counts loops */
    atomic_int wanted;      /* the latest loop's thread count */
    atomic_int inside;      /* workers that may be reading `loop`; the caller waits for 0 */
    atomic_int asleep;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
} pool = {.taken = ATOMIC_FLAG_INIT, .mutex = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

double pr_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Yielding lets other work run where there are more threads than cores. */
static void pause_briefly(void) {
    for (int i = 0; i < 16; i++)
        relax();
    sched_yield();
}

/* Removes one index from a share and returns it, or -1 if none is left. */
static int64_t take(Share *share, int from_end) {
    uint64_t range = atomic_load_explicit(&share->range, memory_order_relaxed);
    while (range >> 32 < (uint32_t)range)
        if (atomic_compare_exchange_weak_explicit(&share->range, &range, from_end ? range - 1 : range + (1ull << 32),
                                                  memory_order_relaxed, memory_order_relaxed))
            return from_end ? (uint32_t)range - 1 : (int64_t)(range >> 32);
    return -1;
}

/* A worker does its own share and then helps from the ends of the others'. So it writes the same part of an image in
 * each frame, far from the others, and few cache lines move between cores. */
static void work(const Loop *shared, int worker) {
    const Loop loop = *shared;
    PR_ASSERT(0 <= worker && worker < loop.threads && loop.threads <= PR_MAX_THREADS);
    for (int turn = 0; turn < loop.threads; turn++)
        for (int64_t index; (index = take(loop.shares + (worker + turn) % loop.threads, turn > 0)) >= 0;)
            loop.task(loop.context, index, worker);
}

static void await_loop(unsigned seen, int worker) {
    double deadline = worker < pool.wanted ? pr_clock() + WATCH_SECONDS : 0;
    while (pool.generation == seen && pr_clock() < deadline)
        pause_briefly();
    if (pool.generation != seen)
        return;
    pthread_mutex_lock(&pool.mutex);
    pool.asleep++;
    while (pool.generation == seen)
        pthread_cond_wait(&pool.wake, &pool.mutex);
    pool.asleep--;
    pthread_mutex_unlock(&pool.mutex);
}

static void *serve(void *argument) {
    int worker = (int)(intptr_t)argument;
    swap_float_mode(DEFAULT_FLOAT_MODE);
    for (;;) {
        unsigned seen = pool.generation;
        pool.inside++;
        Loop *loop = pool.loop;
        if (loop && worker < loop->threads)
            work(loop, worker);
        pool.inside--;
        await_loop(seen, worker);
    }
    return NULL;
}

#ifndef _WIN32
/* A forked child has only the thread that forked, and its locks may be held by threads that no longer exist. */
static void forget_workers(void) {
    pool.started = 0;
    pool.inside = 0;
    pool.asleep = 0;
    pool.loop = NULL;
    pthread_mutex_init(&pool.mutex, NULL);
    pthread_cond_init(&pool.wake, NULL);
    atomic_flag_clear(&pool.taken);
}

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_workers); }
#endif

/* If the system refuses more threads, those that did start do the work. Workers block all signals, so that the
 * program's own threads receive them. */
static void start_workers(int count) {
    PR_ASSERT(pool.started < count && count < PR_MAX_THREADS);
    pthread_attr_t attributes;
#ifndef _WIN32
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
#endif
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    while (pool.started < count && !pthread_create(&thread, &attributes, serve, (void *)(intptr_t)(pool.started + 1)))
        pool.started++;
    pthread_attr_destroy(&attributes);
#ifndef _WIN32
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#endif
}

static void run_loop(Loop *loop) {
    PR_ASSERT(!pool.loop); /* `taken` admits one caller at a time */
    pool.wanted = loop->threads;
    pool.loop = loop;
    pool.generation++;
    if (pool.started < loop->threads - 1)
        start_workers(loop->threads - 1);
    if (pool.asleep) {
        pthread_mutex_lock(&pool.mutex);
        pthread_cond_broadcast(&pool.wake);
        pthread_mutex_unlock(&pool.mutex);
    }
    work(loop, 0);
    PR_ASSERT_EACH(i, loop->threads, loop->shares[i].range >> 32 == (uint32_t)loop->shares[i].range);
    pool.loop = NULL;
    while (pool.inside)
        pause_briefly();
}

void pr_parallel_for(int64_t count, int threads, PrTask task, void *context) {
    PR_ASSERT(count >= 0);
    if (threads > PR_MAX_THREADS)
        threads = PR_MAX_THREADS;
    static Share shares[PR_MAX_THREADS]; /* guarded by `taken` */
    Loop loop = {task, context, count < threads ? (int)count : threads, shares};
    uint64_t mode = swap_float_mode(DEFAULT_FLOAT_MODE);
    if (loop.threads > 1 && count <= UINT32_MAX && !atomic_flag_test_and_set(&pool.taken)) {
        for (int64_t i = 0; i < loop.threads; i++)
            shares[i].range = (uint64_t)(count * i / loop.threads) << 32 | (uint64_t)(count * (i + 1) / loop.threads);
        run_loop(&loop);
        atomic_flag_clear(&pool.taken);
    } else {
        for (int64_t index = 0; index < count; index++)
            task(context, index, 0);
    }
    swap_float_mode(mode);
}
