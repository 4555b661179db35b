#include "app/view/worker.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "app/view/tasks.h"
#include "cuda/base/clock.h"

enum { WATCH_MILLISECONDS = 25 };

void worker_lock(Worker *worker)
{
    pthread_mutex_lock(&worker->lock);
}

static void unlock_and_tell(Worker *worker)
{
    pthread_mutex_unlock(&worker->lock);
    atomic_fetch_add(&worker->changes, 1);
    pthread_cond_broadcast(&worker->changed);
}

void worker_publish(Worker *worker, unsigned fresh)
{
    worker->fresh |= fresh;
    unlock_and_tell(worker);
    if (worker->setup.wake) worker->setup.wake();
}

struct timespec deadline_in(double seconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long nanoseconds = time.tv_nsec + (long long)(seconds * 1e9);
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

bool worker_sleep_until(Worker *worker, const struct timespec *deadline)
{
    return pthread_cond_clockwait(&worker->changed, &worker->lock, CLOCK_MONOTONIC, deadline) == 0;
}

// A GPU traces a frame in about the time that waking a thread takes, so there the first moments of a wait are spent
// awake.
bool worker_spin_until(Worker *worker, double until)
{
    if (!tracer_uses_gpu(worker->setup.tracer) || clock_seconds() >= until) return false;
    unsigned seen = atomic_load(&worker->changes);
    pthread_mutex_unlock(&worker->lock);
    while (atomic_load(&worker->changes) == seen && clock_seconds() < until) continue;
    worker_lock(worker);
    return true;
}

// Entered and left with the lock held.
static void run_next_task(Worker *worker)
{
    Task task = worker->running = (Task)__builtin_ctz(worker->pending);
    worker->pending &= ~BIT(task);
    worker->running_question = worker->question;
    if (task == TASK_TRACE) worker->running_order = worker->order, worker->order.reread = false;
    atomic_store(&worker->cancel, false);
    pthread_mutex_unlock(&worker->lock);

    g_auto(Error) error = {0};
    bool done = task_run(worker, task, &error);

    worker_lock(worker);
    worker->running = TASK_NONE;
    bool cancelled = !done && atomic_load(&worker->cancel);
    if (cancelled && task != TASK_SWEEP) worker->pending |= BIT(task); // in case what cut it short comes to nothing
    if (cancelled && task == TASK_TRACE && !worker->running_order.repeat) worker->order.repeat = false;
    if (!done && !cancelled) error_copy(&worker->outbox.failure, &error);
    worker_publish(worker, done || cancelled ? 0 : FRESH_FAILURE);
    worker_lock(worker);
}

// With the lock held.
static void start_over(Worker *worker)
{
    worker->pending = (worker->pending | BIT(TASK_TRACE)) & ~BIT(TASK_SWEEP);
    atomic_store(&worker->cancel, true);
}

static void *work(void *context)
{
    Worker *worker = context;
    worker_lock(worker);
    while (!worker->quitting) {
        if (worker->pending)
            run_next_task(worker);
        else
            pthread_cond_wait(&worker->changed, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

// Polled, since editors save by renaming and WSL2 gives no events for Windows files. It has its own thread so that a
// save cuts short whatever is running, and a slow disk holds up no drawing.
static void *watch_files(void *context)
{
    Worker *worker = context;
    worker_lock(worker);
    while (!worker->quitting) {
        pthread_mutex_unlock(&worker->lock);
        poll(NULL, 0, WATCH_MILLISECONDS);
        bool stale = scene_cache_is_stale(worker->cache);
        worker_lock(worker);
        if (!stale) continue;
        worker->order.repeat = false;
        start_over(worker);
        worker_publish(worker, 0);
        worker_lock(worker);
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

Worker *worker_create(const WorkerSetup *setup, Error *error)
{
    Worker *worker = calloc(1, sizeof *worker);
    if (!worker) return (void)FAIL_NO_MEMORY(error), NULL;
    worker->setup = *setup;
    worker->running = TASK_NONE;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    worker->cache = scene_cache_create(error);
    if (worker->cache && pthread_create(&worker->thread, NULL, work, worker) == 0) {
        if (!setup->live || setup->program) return worker;
        worker->watching = pthread_create(&worker->watcher, NULL, watch_files, worker) == 0;
        if (worker->watching) return worker;
        worker_destroy(worker);
    } else {
        scene_cache_destroy(worker->cache);
        free(worker);
    }
    return (void)FAIL_NO_MEMORY(error), NULL;
}

void worker_destroy(Worker *worker)
{
    if (!worker) return;
    worker_lock(worker);
    worker->quitting = true;
    atomic_store(&worker->cancel, true);
    unlock_and_tell(worker);
    pthread_join(worker->thread, NULL);
    if (worker->watching) pthread_join(worker->watcher, NULL);
    if (worker->stopwatch) stopwatch_destroy(worker->stopwatch);
    scene_cache_destroy(worker->cache);
    picture_release(&worker->picture);
    results_release(&worker->outbox);
    error_clear(&worker->refusal);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}

void worker_order(Worker *worker, const Order *order)
{
    worker_lock(worker);
    bool waiting = worker->pending & BIT(TASK_TRACE);
    bool repeat = order->repeat && (!waiting || worker->order.repeat), reread = order->reread || worker->order.reread;
    worker->order = *order;
    worker->order.repeat = repeat, worker->order.reread = reread;
    start_over(worker);
    unlock_and_tell(worker);
}

void worker_ask(Worker *worker, const Question *question)
{
    worker_lock(worker);
    worker->question = *question;
    worker->pending |= BIT(TASK_WARP) | BIT(TASK_VISITORS);
    if (worker->running == TASK_WARP || worker->running == TASK_VISITORS) atomic_store(&worker->cancel, true);
    unlock_and_tell(worker);
}

void worker_sweep(Worker *worker, bool wanted)
{
    worker_lock(worker);
    worker->pending = (worker->pending & ~BIT(TASK_SWEEP)) | (wanted ? BIT(TASK_SWEEP) : 0);
    if (worker->running == TASK_SWEEP) atomic_store(&worker->cancel, true);
    unlock_and_tell(worker);
}

void worker_lend(Worker *worker, Loan loan, const Error *refusal)
{
    worker_lock(worker);
    worker->loan = loan;
    worker->wanted = 0;
    worker->refused = !loan.bytes;
    if (worker->refused) error_copy(&worker->refusal, refusal);
    unlock_and_tell(worker);
}

bool worker_has_read(const Worker *worker, const char *path)
{
    return scene_cache_has_read(worker->cache, path);
}

static bool is_busy(const Worker *worker)
{
    return worker->pending || worker->running != TASK_NONE;
}

void worker_wait(Worker *worker, double seconds)
{
    struct timespec deadline = deadline_in(seconds);
    worker_lock(worker);
    double awake = clock_seconds() + fmin(seconds, SPIN_SECONDS);
    while (is_busy(worker) && !worker->fresh && !worker->wanted &&
           (worker_spin_until(worker, awake) || worker_sleep_until(worker, &deadline)))
        continue;
    pthread_mutex_unlock(&worker->lock);
}

News worker_collect(Worker *worker, Results *results)
{
    worker_lock(worker);
    Results *outbox = &worker->outbox;
    unsigned fresh = worker->fresh;
    News news = {fresh & BIT(TASK_TRACE), fresh & FRESH_FAILURE, fresh, worker->wanted, is_busy(worker)};
    if (news.picture) results_take_picture(results, &outbox->picture);
    if (news.failure) results->failed = true, error_copy(&results->failure, &outbox->failure);
    if (fresh & BIT(TASK_DIAGNOSE)) results->diagnosed = true, results->diagnosis = outbox->diagnosis;
    if (fresh & BIT(TASK_WARP)) results_take_answer(results, &outbox->inspection);
    if (fresh & BIT(TASK_TIME)) results->untraced_seconds = outbox->untraced_seconds;
    if (fresh & BIT(TASK_SWEEP)) {
        results->swept = outbox->swept, results->sweep_total = outbox->sweep_total;
        results->has_sweep = outbox->has_sweep;
        if (outbox->has_sweep) results->sweep = outbox->sweep;
    }
    worker->fresh = 0;
    pthread_mutex_unlock(&worker->lock);
    return news;
}
