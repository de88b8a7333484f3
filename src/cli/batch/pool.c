/* Runs one step of many jobs on all cores. Whole jobs share out better than the frames of one, so each job
 * starts on one thread. Once none is left to start, those that still run are given the idle cores. */
#include "cli/batch/jobs.h"
#include "platform/signals.h"
#include "platform/thread.h"

#include <stdio.h>
#include <stdlib.h>

#define PROGRESS_MILLISECONDS 50

typedef struct Pool Pool;

typedef struct {
    Pool *pool;
    Thread thread;
    Job *job; /* NULL between jobs */
} Worker;

struct Pool {
    Batch *batch;
    const Step *step;
    int threads;
    Job **queue;
    size_t count;
    double work;
    Worker *workers;
    size_t worker_count;

    Mutex mutex;       /* guards all that follows, and each worker's job */
    Condition changed; /* a job has ended */
    size_t next, ended;
    double work_done; /* by the jobs that have ended */
};

static double job_work(const Pool *pool, const Job *job) {
    return pool->step->draws ? job->work : 1;
}

/* Together, the jobs' canvases take no more memory than one export allows itself. */
static bool pool_has_room(const Pool *pool, const Job *job) {
    double used = 0;
    for (size_t i = 0; pool->step->draws && i < pool->worker_count; i++) {
        used += pool->workers[i].job ? 1.0 / pool->workers[i].job->threads_fitting : 0;
    }
    return used == 0 || used + 1.0 / job->threads_fitting <= 1;
}

/* Cores that no further job can take are shared evenly among those that run. */
static void pool_share_threads(Pool *pool) {
    bool can_start_more = pool->next < pool->count && pool_has_room(pool, pool->queue[pool->next]);
    int running = (int)(pool->next - pool->ended), rank = 0;
    for (size_t i = 0; i < pool->worker_count; i++) {
        Job *job = pool->workers[i].job;
        if (job) {
            int share = can_start_more ? 1 : pool->threads / running + (rank++ < pool->threads % running);
            int fitting = pool->step->draws ? job->threads_fitting / running : share;
            job->threads = share <= fitting ? share : fitting > 1 ? fitting : 1;
        }
    }
}

static bool pool_has_more(const Pool *pool) {
    return pool->next < pool->count && !signals_pending();
}

static void *worker_run(void *argument) {
    Worker *worker = argument;
    Pool *pool = worker->pool;
    mutex_lock(&pool->mutex);
    while (pool_has_more(pool)) {
        Job *job = pool->queue[pool->next];
        if (!pool_has_room(pool, job)) {
            condition_wait(&pool->changed, &pool->mutex);
            continue;
        }
        pool->next++;
        worker->job = job;
        job->permille = 0;
        pool_share_threads(pool);
        mutex_unlock(&pool->mutex);

        pool->step->run(pool->batch, job);

        mutex_lock(&pool->mutex);
        worker->job = NULL;
        pool->ended++;
        pool->work_done += job_work(pool, job);
        pool_share_threads(pool);
        condition_broadcast(&pool->changed);
    }
    mutex_unlock(&pool->mutex);
    return NULL;
}

typedef struct {
    size_t settled, ended;
    double fraction;
    bool is_over;
} PoolProgress;

/* Waits a little for a job to end. The fraction never falls, though a job's later pass starts again from 0.
 */
static void pool_await_progress(Pool *pool, PoolProgress *progress) {
    mutex_lock(&pool->mutex);
    if (pool->ended == progress->ended) {
        condition_wait_at_most(&pool->changed, &pool->mutex, PROGRESS_MILLISECONDS);
    }
    size_t settled = pool->next < pool->count ? pool->queue[pool->next]->index : pool->batch->job_count;
    double done = pool->work_done;
    for (size_t i = 0; i < pool->worker_count; i++) {
        const Job *job = pool->workers[i].job;
        if (job) {
            settled = job->index < settled ? job->index : settled;
            done += job_work(pool, job) * job->permille / 1000;
        }
    }
    double fraction = done / pool->work;
    *progress =
        (PoolProgress){settled, pool->ended, fraction > progress->fraction ? fraction : progress->fraction,
                       pool->ended == pool->next && !pool_has_more(pool)};
    mutex_unlock(&pool->mutex);
}

/* The calling thread only prints, so that a message never waits for a job, nor a job for the terminal. */
static void pool_run(Pool *pool) {
    size_t started = 0;
    for (; started < pool->worker_count; started++) {
        pool->workers[started].pool = pool;
        if (!thread_start(&pool->workers[started].thread, worker_run, &pool->workers[started])) {
            break;
        }
    }
    if (started == 0) {
        worker_run(&pool->workers[0]);
    }
    PoolProgress progress = {0};
    while (!progress.is_over) {
        pool_await_progress(pool, &progress);
        if (pool->step->follow) {
            pool->step->follow(pool->batch, progress.settled);
        }
        char counts[48];
        snprintf(counts, sizeof counts, "%zu/%zu", progress.ended, pool->count);
        reporter_show_progress(pool->batch->reporter, pool->step->draws ? counts : "opening",
                               progress.fraction);
    }
    for (size_t i = 0; i < started; i++) {
        thread_join(pool->workers[i].thread);
    }
    reporter_erase_bar(pool->batch->reporter);
}

bool batch_run_step(Batch *batch, const Step *step) {
    Pool pool = {.batch = batch,
                 .step = step,
                 .threads = context_threads(batch->reporter->context),
                 .mutex = MUTEX_INITIALIZER};
    pool.queue = calloc(batch->job_count, sizeof *pool.queue);
    pool.workers = calloc((size_t)pool.threads, sizeof *pool.workers);
    bool is_ready = pool.queue && pool.workers && condition_init(&pool.changed);
    for (size_t i = 0; is_ready && i < batch->job_count; i++) {
        if (step->wants(&batch->jobs[i])) {
            pool.queue[pool.count++] = &batch->jobs[i];
            pool.work += job_work(&pool, &batch->jobs[i]);
        }
    }
    pool.worker_count = pool.count < (size_t)pool.threads ? pool.count : (size_t)pool.threads;
    if (pool.count > 0) {
        pool_run(&pool);
    }
    if (is_ready) {
        condition_destroy(&pool.changed);
    } else {
        batch_out_of_memory(batch);
    }
    mutex_destroy(&pool.mutex);
    free(pool.workers);
    free(pool.queue);
    return is_ready;
}
