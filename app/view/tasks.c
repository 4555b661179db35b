#include "app/view/tasks.h"

#include "app/scene/program.h"
#include "cuda/base/clock.h"

enum { TIMING_REPEATS = 9 };
static const double LULL_SECONDS = 0.15;

// The wait ends only with an answer, so that a loan is never replaced while it is in use.
static bool borrow(Worker *worker, size_t size, Loan *loan, Error *error)
{
    worker_lock(worker);
    worker->refused = false;
    while (!capacity_suits(worker->loan.capacity, size) && !worker->refused && !worker->quitting) {
        worker->loan = (Loan){0};
        worker->wanted = size;
        worker_publish(worker, 0);
        worker_lock(worker);
        double awake = clock_seconds() + SPIN_SECONDS;
        while (worker->wanted && !worker->quitting)
            if (!worker_spin_until(worker, awake)) pthread_cond_wait(&worker->changed, &worker->lock);
    }
    *loan = worker->quitting ? (Loan){0} : worker->loan;
    if (worker->refused) error_copy(error, &worker->refusal);
    pthread_mutex_unlock(&worker->lock);
    return loan->bytes;
}

// The CPU needs the loan only afterwards, so its first run overlaps the start of OpenGL.
static bool fill_sheet(Worker *worker, Picture *picture, Error *error)
{
    Tracer *tracer = worker->setup.tracer;
    const Launch *launch = &picture->scene.record->launch;
    if (!launch_validate(launch, error)) return false;
    size_t size = trace_buffer_layout(launch, picture->shown).size;
    Loan loan = {0};
    if ((tracer_uses_gpu(tracer) || size > INT32_MAX) && !borrow(worker, size, &loan, error)) return false;
    TraceOptions options = {true, picture->shown, loan.on_device ? loan.bytes : NULL, &worker->cancel};
    if (!analyse_trace(picture->scene.record, tracer, &options, error)) return false;
    return loan.on_device ||
           (borrow(worker, size, &loan, error) && tracer_read_trace_buffer(tracer, loan.bytes, error));
}

static bool trace(Worker *worker, Error *error)
{
    const Order *order = &worker->running_order;
    Picture picture = {.serial = worker->picture.serial + !order->repeat};
    if (order->reread) scene_cache_forget(worker->cache);
    if (worker->setup.program) {
        g_autoptr(Record) replay = record_replay(recording_record(worker->setup.program, order->launch));
        record_scene(replay, worker->setup.options, &picture.scene);
    } else if (!scene_build(worker->cache, &order->request, &worker->cancel, &picture.scene, error)) {
        return false;
    }
    picture.shown =
        order->buffer < picture.scene.record->launch.buffer_count ? order->buffer : picture.scene.record->output;
    bool filled = picture.scene.record->launch.buffer_count ? fill_sheet(worker, &picture, error)
                                                            : FAIL(error, "this launch has no buffer to show");
    if (filled) {
        worker_lock(worker);
        picture_replace(&worker->outbox.picture, &picture);
        worker->loan = (Loan){0};
        if (!order->repeat)
            worker->fresh = 0, worker->pending = (worker->pending & BIT(TASK_TRACE)) | BIT(TASK_DIAGNOSE);
        worker_publish(worker, BIT(TASK_TRACE));
        picture_replace(&worker->picture, &picture);
    }
    picture_release(&picture);
    return filled;
}

static bool find_causes(Worker *worker, Error *error)
{
    const Picture *picture = &worker->picture;
    DiagnosisOptions options = {worker->setup.options->allowed, &worker->cancel};
    const Diagnosis *diagnosis = &picture->scene.record->diagnosis;
    if (!analyse(picture->scene.record, NULL, &options, error)) return false;
    // Nothing guards a run without probes, so no finding may be waved through by --allow.
    bool safe = picture->scene.builtin && !worker->setup.options->allowed && !diagnosis_has_error(diagnosis);
    worker_lock(worker);
    worker->outbox.diagnosis = *diagnosis;
    if (safe && worker->setup.live && tracer_uses_gpu(worker->setup.tracer)) worker->pending |= BIT(TASK_TIME);
    worker_publish(worker, BIT(TASK_DIAGNOSE));
    return true;
}

// Locks, and gives the outbox's answer to the running question.
static Inspection *open_answer(Worker *worker)
{
    worker_lock(worker);
    Inspection *answer = &worker->outbox.inspection;
    if (!(worker->fresh & BIT(TASK_WARP)) || !questions_match(&answer->question, &worker->running_question))
        inspection_release(answer);
    answer->question = worker->running_question;
    return answer;
}

static bool follow_warp(Worker *worker, uint32_t thread, Error *error)
{
    Details warp = {0};
    if (!inspect_warp(&worker->picture.scene.record->launch, &worker->picture.scene.record->trace, thread,
                      &worker->cancel, &warp, error))
        return false;
    Inspection *answer = open_answer(worker);
    details_release(&answer->warp);
    answer->thread = thread, answer->warp = warp;
    worker_publish(worker, BIT(TASK_WARP));
    return true;
}

static bool find_warp(Worker *worker, Error *error)
{
    const Question *question = &worker->running_question;
    if (question->picture != worker->picture.serial || question->thread == NO_THREAD) return true;
    return follow_warp(worker, question->thread, error);
}

static bool find_visitors(Worker *worker, Error *error)
{
    const Question *question = &worker->running_question;
    const Picture *picture = &worker->picture;
    if (question->picture != picture->serial || question->visitors == VISITORS_NONE) return true;
    Details visitors = {0};
    if (!inspect_visitors(&picture->scene.record->launch, &picture->scene.record->trace, question, &worker->cancel,
                          &visitors, error))
        return false;
    uint32_t first = visitors.accesses.count ? visitors.accesses.items[0].thread : NO_THREAD;
    Inspection *answer = open_answer(worker);
    details_release(&answer->visitors);
    answer->has_visitors = true, answer->visitors = visitors;
    worker_publish(worker, BIT(TASK_WARP));
    return question->thread != NO_THREAD || first == NO_THREAD || follow_warp(worker, first, error);
}

// Timing cannot be cut short, so it starts only after a lull, and does not hold up a run of keys.
static bool await_lull(Worker *worker)
{
    struct timespec deadline = deadline_in(LULL_SECONDS);
    worker_lock(worker);
    while (!worker->pending && !worker->quitting && worker_sleep_until(worker, &deadline)) continue;
    bool quiet = !(worker->pending & (BIT(TASK_TIME) - 1)) && !worker->quitting;
    if (!quiet) atomic_store(&worker->cancel, true);
    pthread_mutex_unlock(&worker->lock);
    return quiet;
}

static bool time_untraced(Worker *worker, Error *error)
{
    if (!await_lull(worker)) return false;
    double seconds = 0;
    if (!worker->stopwatch) worker->stopwatch = stopwatch_create(error);
    if (!worker->stopwatch || !stopwatch_time_launch(worker->stopwatch, &worker->picture.scene.record->launch,
                                                     TIMING_REPEATS, &seconds, error))
        return false;
    worker_lock(worker);
    worker->outbox.untraced_seconds = seconds;
    worker_publish(worker, BIT(TASK_TIME));
    return true;
}

static void note_progress(void *context, size_t done, size_t total)
{
    Worker *worker = context;
    worker_lock(worker);
    worker->outbox.swept = done, worker->outbox.sweep_total = total, worker->outbox.has_sweep = false;
    worker_publish(worker, BIT(TASK_SWEEP));
}

static bool sweep_shapes(Worker *worker, Error *error)
{
    SweepOptions options = {worker->setup.options->allowed, &worker->cancel, note_progress, worker};
    Sweep sweep;
    if (!sweep_run(worker->cache, worker->setup.tracer, &worker->running_order.request, &options, &sweep, error))
        return false;
    worker_lock(worker);
    worker->outbox.sweep = sweep, worker->outbox.has_sweep = true;
    worker_publish(worker, BIT(TASK_SWEEP));
    return true;
}

bool task_run(Worker *worker, Task task, Error *error)
{
    static bool (*const tasks[TASK_NONE])(Worker *, Error *) = {trace,         find_warp,     find_causes,
                                                                find_visitors, time_untraced, sweep_shapes};
    return tasks[task](worker, error);
}
