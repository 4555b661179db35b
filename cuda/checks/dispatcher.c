// Two threads work behind a run on the CPU. The referee watches its meter, and starts the loader if the GPU looks
// likely to pay. The loader opens the GPU and rehearses the launch there, which loads every module that it needs and
// shows whether it works. The referee then stops the CPU, and the launch is made again on the GPU.
//
// In a program, neither the clock nor the loader decides. Each kernel has a ration of work on the CPU. The launch that
// goes past it is made again on the GPU, even if that means waiting, and the later ones go straight there.
#include "cuda/checks/dispatcher.h"

#include "cuda/base/clock.h"
#include "cuda/base/intern.h"
#include "cuda/base/revisions.h"
#include "cuda/trace/work_meter.h"

// The seconds that a kernel must be expected to need on the CPU, and how long it runs before that is judged.
static const double WORTH_OPENING = 2, WORTH_LOADING = 0.1, SETTLING_SECONDS = 0.03;

// A GPU gains nothing on a run that is shorter, or has no more threads.
static const double SHORTEST_SECONDS = 0.0005;
enum { FEW_THREADS = 256, TICK_MICROSECONDS = 2000 };

// In WorkMeter.work. The rations take several cores about as long as the driver takes to load a kernel, and to start.
enum { RATION = 1 << 26, RATION_TO_OPEN = 1 << 29, LEAST_COUNTED_WORK = 1 << 16, COPIED_BYTES_A_WORK = 8 };
enum { LOADED_AT_ONE_IN = 8 }; // of the ration

// A program's launch may have threads for only a sliver of a buffer, such as one row. The CPU undoes and copies just
// what it stores, where the GPU clears and summarises the whole buffer. So it stays on the CPU if it is quick.
enum { SLIVER_BYTES_A_THREAD = 1024, QUICK_SLIVER_WORK = 1 << 21 };

typedef struct {
    uint64_t id;
    double cpu_seconds; // of launches alone
    uint64_t cpu_work;  // of a program's launches
    bool loaded;
    const char *refusal;      // why the GPU failed, or NULL
    uint64_t refused_threads; // a smaller launch may yet fit in its memory and its time
} KernelStanding;

// The run that the CPU is at.
typedef struct {
    const Launch *launch;
    const TraceOptions *options;
    KernelStanding *standing;
    double began;
    uint64_t allowance; // of work, in a program
    WorkMeter meter;
    atomic_bool stop;
    bool overtaken;
} CpuAttempt;

// Counted, since the loader may outlast its owner.
struct Dispatcher {
    BackendChoice choice;
    GpuOpener *open;
    TraceOn *trace_on;
    DispatchPolicy policy;
    bool was_on_gpu;
    uint64_t ration; // the smaller one once the GPU has been asked for, whether or not it is ready
    GThread *referee;
    GMutex opening;       // held while the GPU is opened
    atomic_bool call_off; // the rehearsal

    GMutex lock; // guards the rest
    GCond changed;
    bool tried, loading, closing;
    Backend *gpu;          // only the loader executes on it while `loading`
    const char *unfit;     // why a GPU that is there could not be opened
    GHashTable *standings; // by kernel id
    CpuAttempt *attempt;
};

typedef struct {
    Dispatcher *dispatcher;
    KernelStanding *standing; // NULL only to open the GPU
    Launch launch;
    TraceOptions options;
} Rehearsal;

static atomic_int loaders;
static atomic_bool has_opened_unasked;

static void clear_dispatcher(void *box)
{
    Dispatcher *dispatcher = box;
    if (dispatcher->gpu) dispatcher->gpu->destroy(dispatcher->gpu);
    g_hash_table_unref(dispatcher->standings);
    g_mutex_clear(&dispatcher->opening);
    g_mutex_clear(&dispatcher->lock);
    g_cond_clear(&dispatcher->changed);
}

static const char *first_line(const Error *error)
{
    return intern_printf("%.*s", (int)strcspn(error->text, "\n"), error->text);
}

static Backend *open_gpu(Dispatcher *dispatcher, Error *error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) alone = g_mutex_locker_new(&dispatcher->opening);
    if (dispatcher->tried) return dispatcher->gpu;
    bool absent = false;
    Backend *gpu = dispatcher->open(&absent, error);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    dispatcher->tried = true;
    dispatcher->gpu = gpu;
    if (gpu && dispatcher->choice == BACKEND_AUTO) has_opened_unasked = true;
    dispatcher->unfit = gpu || absent ? NULL : first_line(error);
    return gpu;
}

Backend *dispatcher_gpu(Dispatcher *dispatcher)
{
    g_auto(Error) noted = {0};
    return open_gpu(dispatcher, &noted);
}

Dispatcher *dispatcher_create(BackendChoice choice, GpuOpener *open, TraceOn *trace_on, Error *error)
{
    Dispatcher *dispatcher = g_atomic_rc_box_new0(Dispatcher);
    dispatcher->choice = choice;
    dispatcher->open = open;
    dispatcher->trace_on = trace_on;
    dispatcher->ration = RATION_TO_OPEN;
    dispatcher->tried = choice == BACKEND_CPU;
    dispatcher->standings = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    g_mutex_init(&dispatcher->opening);
    g_mutex_init(&dispatcher->lock);
    g_cond_init(&dispatcher->changed);
    if (choice != BACKEND_GPU || open_gpu(dispatcher, error)) return dispatcher;
    error_set(error, "no usable GPU: %s; or use --backend cpu", error->text);
    dispatcher_destroy(dispatcher);
    return NULL;
}

void dispatcher_destroy(Dispatcher *dispatcher)
{
    g_mutex_lock(&dispatcher->lock);
    dispatcher->closing = true;
    dispatcher->call_off = true;
    g_cond_broadcast(&dispatcher->changed);
    g_mutex_unlock(&dispatcher->lock);
    if (dispatcher->referee) g_thread_join(dispatcher->referee);
    g_atomic_rc_box_release_full(dispatcher, clear_dispatcher);
}

bool dispatchers_are_loading(void)
{
    return loaders > 0;
}

bool dispatchers_have_started_gpu(void)
{
    return dispatchers_are_loading() || has_opened_unasked;
}

BackendChoice dispatcher_choice(const Dispatcher *dispatcher)
{
    return dispatcher->choice;
}

DispatchPolicy dispatcher_set_policy(Dispatcher *dispatcher, DispatchPolicy policy)
{
    DispatchPolicy before = dispatcher->policy;
    dispatcher->policy = policy;
    return before;
}

static void refuse(KernelStanding *standing, const Launch *launch, const Error *error)
{
    standing->refusal = first_line(error);
    standing->refused_threads = launch_threads(launch);
}

static void *rehearse(void *context)
{
    Rehearsal *rehearsal = context;
    Dispatcher *dispatcher = rehearsal->dispatcher;
    g_auto(Error) error = {0};
    Trace trace = {0};
    Backend *gpu = open_gpu(dispatcher, &error);
    bool tries = gpu && rehearsal->standing && !dispatcher->call_off;
    bool works = tries && dispatcher->trace_on(NULL, gpu, &rehearsal->launch, &rehearsal->options, &trace, &error);
    trace_release(&trace);

    g_mutex_lock(&dispatcher->lock);
    if (works) rehearsal->standing->loaded = true;
    if (tries && !works && !dispatcher->call_off) refuse(rehearsal->standing, &rehearsal->launch, &error);
    dispatcher->loading = false;
    g_cond_broadcast(&dispatcher->changed);
    g_mutex_unlock(&dispatcher->lock);
    launch_release(&rehearsal->launch);
    g_free(rehearsal);
    g_atomic_rc_box_release_full(dispatcher, clear_dispatcher);
    loaders--;
    return NULL;
}

// From here to dispatcher_run(), static functions are called with the lock held.
static void start_loader(Dispatcher *dispatcher, KernelStanding *standing, const Launch *launch,
                         const TraceOptions *options)
{
    if (dispatcher->loading) return;
    Rehearsal *rehearsal = g_new0(Rehearsal, 1);
    rehearsal->dispatcher = g_atomic_rc_box_acquire(dispatcher);
    rehearsal->standing = standing;
    if (standing) {
        launch_copy(&rehearsal->launch, launch);
        rehearsal->options = *options;
        rehearsal->options.mapped_trace_buffer = NULL;
        rehearsal->options.cancel = &dispatcher->call_off;
    }
    dispatcher->loading = true;
    dispatcher->call_off = false;
    loaders++;
    g_thread_unref(g_thread_new("gpu loader", rehearse, rehearsal));
}

static KernelStanding *standing_of(Dispatcher *dispatcher, const Kernel *kernel)
{
    KernelStanding *standing = g_hash_table_lookup(dispatcher->standings, &kernel->id);
    if (standing) return standing;
    standing = g_new0(KernelStanding, 1);
    standing->id = kernel->id;
    g_hash_table_insert(dispatcher->standings, &standing->id, standing);
    return standing;
}

static const char *refusal_of(const Dispatcher *dispatcher, const KernelStanding *standing, const Launch *launch)
{
    return standing->refusal && launch_threads(launch) >= standing->refused_threads ? standing->refusal
                                                                                    : dispatcher->unfit;
}

static bool gpu_may_take(const Dispatcher *dispatcher, const KernelStanding *standing, const Launch *launch)
{
    return (dispatcher->gpu || !dispatcher->tried) && !refusal_of(dispatcher, standing, launch);
}

// A kernel is taken to go on for as long again as its earlier launches took.
static bool is_worth_loading(const Dispatcher *dispatcher, const CpuAttempt *attempt)
{
    const KernelStanding *standing = attempt->standing;
    if (attempt->options->in_series)
        return standing->cpu_work + attempt->meter.work > dispatcher->ration / LOADED_AT_ONE_IN;
    double now = clock_seconds(), expected = standing->cpu_seconds;
    if (now - attempt->meter.began > SETTLING_SECONDS) expected += work_meter_seconds_left(&attempt->meter, now);
    return expected > (dispatcher->gpu ? WORTH_LOADING : WORTH_OPENING);
}

// Once no pass is under way, what is left is done on the CPU in any case.
static bool is_overtaken(const Dispatcher *dispatcher, const CpuAttempt *attempt)
{
    if (attempt->options->in_series) return dispatcher->gpu && attempt->meter.work > attempt->allowance;
    return attempt->standing->loaded && !dispatcher->loading && attempt->meter.blocks_left;
}

static void judge_attempt(Dispatcher *dispatcher, CpuAttempt *attempt)
{
    KernelStanding *standing = attempt->standing;
    if (attempt->options->cancel && *attempt->options->cancel) {
        attempt->stop = dispatcher->call_off = true;
        return;
    }
    if (!gpu_may_take(dispatcher, standing, attempt->launch)) return;
    if (is_overtaken(dispatcher, attempt))
        attempt->stop = attempt->overtaken = true;
    else if (!standing->loaded && is_worth_loading(dispatcher, attempt))
        start_loader(dispatcher, standing, attempt->launch, attempt->options);
}

static void *referee(void *context)
{
    Dispatcher *dispatcher = context;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    while (!dispatcher->closing) {
        if (dispatcher->attempt) {
            judge_attempt(dispatcher, dispatcher->attempt);
            g_cond_wait_until(&dispatcher->changed, &dispatcher->lock, g_get_monotonic_time() + TICK_MICROSECONDS);
        } else {
            g_cond_wait(&dispatcher->changed, &dispatcher->lock);
        }
    }
    return NULL;
}

// One call of dispatcher_run().
typedef struct {
    Dispatcher *dispatcher;
    Tracer *tracer;
    const Launch *launch;
    const TraceOptions *options;
    Trace *trace;
    Error *error;
    KernelStanding *standing;
} Dispatch;

// A program's earlier launches may have left buffers on the GPU, where neither the CPU nor the loader may use them.
static bool bring_buffers_home(const Dispatch *job)
{
    for (uint32_t i = 0; i < job->launch->buffer_count; i++)
        if (!blob_bring_home(job->launch->buffers[i].contents, job->error)) return false;
    return true;
}

// Lets go of the lock meanwhile. `watched` may be NULL.
static bool run_on(const Dispatch *job, Backend *backend, CpuAttempt *watched)
{
    Dispatcher *dispatcher = job->dispatcher;
    TraceOptions options = *job->options;
    if (watched) {
        options.cancel = &watched->stop;
        options.meter = &watched->meter;
    }
    dispatcher->was_on_gpu = backend != cpu_backend();
    if (!dispatcher->was_on_gpu) options.mapped_trace_buffer = NULL;
    g_mutex_unlock(&dispatcher->lock);
    bool done = dispatcher->trace_on(job->tracer, backend, job->launch, &options, job->trace, job->error);
    g_mutex_lock(&dispatcher->lock);
    if (done && dispatcher->was_on_gpu) job->trace->gpu = backend->name;
    if (done && !dispatcher->was_on_gpu) job->trace->fallback = refusal_of(dispatcher, job->standing, job->launch);
    return done;
}

static bool is_cancelled(const Dispatch *job)
{
    return job->options->cancel && *job->options->cancel;
}

// A launch that fails on the CPU as well is at fault itself, and gets the CPU's message.
static bool run_on_gpu_or_fall_back(const Dispatch *job)
{
    Dispatcher *dispatcher = job->dispatcher;
    if (run_on(job, dispatcher->gpu, NULL)) return job->standing->loaded = true;
    if (dispatcher->choice == BACKEND_GPU || is_cancelled(job)) return false;
    refuse(job->standing, job->launch, job->error);
    return bring_buffers_home(job) && run_on(job, cpu_backend(), NULL);
}

static bool run_watched(const Dispatch *job, CpuAttempt *attempt)
{
    Dispatcher *dispatcher = job->dispatcher;
    attempt->launch = job->launch;
    attempt->options = job->options;
    attempt->standing = job->standing;
    attempt->stop = is_cancelled(job);
    if (!bring_buffers_home(job)) return false;
    if (!dispatcher->referee) dispatcher->referee = g_thread_new("referee", referee, dispatcher);
    dispatcher->attempt = attempt;
    g_cond_broadcast(&dispatcher->changed);
    bool done = run_on(job, cpu_backend(), attempt);
    dispatcher->attempt = NULL;
    return done;
}

static bool run_until_overtaken(const Dispatch *job)
{
    CpuAttempt attempt = {0};
    double began = clock_seconds();
    bool done = run_watched(job, &attempt);
    double seconds = clock_seconds() - began;
    if (seconds > SHORTEST_SECONDS) job->standing->cpu_seconds += seconds;
    return done || (attempt.overtaken && !is_cancelled(job) && run_on_gpu_or_fall_back(job));
}

static bool await_gpu(Dispatcher *dispatcher)
{
    dispatcher->call_off = true;
    while (dispatcher->loading) g_cond_wait(&dispatcher->changed, &dispatcher->lock);
    g_mutex_unlock(&dispatcher->lock);
    bool usable = dispatcher_gpu(dispatcher);
    g_mutex_lock(&dispatcher->lock);
    return usable;
}

// After a launch on the GPU, the buffers are there and had better stay.
static bool run_within_ration(const Dispatch *job)
{
    const Launch *launch = job->launch;
    KernelStanding *standing = job->standing;
    uint64_t largest = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++) largest = MAX(largest, shape_bytes(&launch->buffers[i].shape));
    bool is_sliver = !job->dispatcher->was_on_gpu && launch_threads(launch) <= largest / SLIVER_BYTES_A_THREAD;
    uint64_t ration = job->dispatcher->ration;
    if (!is_sliver && largest / COPIED_BYTES_A_WORK > LEAST_COUNTED_WORK)
        standing->cpu_work += largest / COPIED_BYTES_A_WORK;
    CpuAttempt attempt = {.allowance =
                              MAX(ration - MIN(standing->cpu_work, ration), is_sliver ? QUICK_SLIVER_WORK : 0)};
    bool done = false;
    if (attempt.allowance) {
        done = run_watched(job, &attempt);
        uint64_t work = attempt.meter.work;
        if (work > (is_sliver ? QUICK_SLIVER_WORK : LEAST_COUNTED_WORK)) standing->cpu_work += work;
        if (is_cancelled(job) || (work <= attempt.allowance && !attempt.overtaken)) return done;
    }
    standing->cpu_work = job->dispatcher->ration = RATION;
    bool has_gpu = await_gpu(job->dispatcher) && gpu_may_take(job->dispatcher, standing, launch);
    if (done && !has_gpu) return true;
    if (done) trace_release(job->trace);
    return has_gpu ? run_on_gpu_or_fall_back(job) : bring_buffers_home(job) && run_on(job, cpu_backend(), NULL);
}

static bool has_expected_values(const Launch *launch)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].expected) return true;
    return false;
}

bool dispatcher_run(Dispatcher *dispatcher, Tracer *tracer, const Launch *launch, const TraceOptions *options,
                    Trace *trace, Error *error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    KernelStanding none = {0};
    KernelStanding *standing = dispatcher->choice == BACKEND_AUTO ? standing_of(dispatcher, launch->kernel) : &none;
    Dispatch job = {dispatcher, tracer, launch, options, trace, error, standing};
    if (dispatcher->choice == BACKEND_GPU) return run_on_gpu_or_fall_back(&job);

    DispatchPolicy policy = dispatcher->policy;
    if (policy == DISPATCH_SOONEST && has_expected_values(launch)) policy = DISPATCH_GPU_FIRST;
    bool may_go = !options->blocks && gpu_may_take(dispatcher, standing, launch);
    if (may_go && policy == DISPATCH_SOONEST) {
        if (!options->in_series && standing->loaded && !dispatcher->loading) return run_on_gpu_or_fall_back(&job);
        if (launch_threads(launch) > FEW_THREADS || dispatcher->was_on_gpu)
            return options->in_series ? run_within_ration(&job) : run_until_overtaken(&job);
    } else if (may_go && (policy == DISPATCH_GPU_FIRST || dispatcher->was_on_gpu) && await_gpu(dispatcher)) {
        return run_on_gpu_or_fall_back(&job);
    }
    return bring_buffers_home(&job) && run_on(&job, cpu_backend(), NULL);
}

void dispatcher_start_gpu(Dispatcher *dispatcher)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    dispatcher->ration = RATION;
    if (!dispatcher->tried) start_loader(dispatcher, NULL, NULL, NULL);
}

Preload dispatcher_preload(Dispatcher *dispatcher, const Launch *launch, const TraceOptions *options)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    if (dispatcher->tried && !dispatcher->gpu && !dispatcher->unfit) return PRELOAD_NO_GPU;
    KernelStanding *standing = standing_of(dispatcher, launch->kernel);
    if (refusal_of(dispatcher, standing, launch) || (standing->loaded && !dispatcher->loading)) return PRELOAD_DONE;
    start_loader(dispatcher, standing, launch, options);
    return PRELOAD_WAIT;
}

bool dispatcher_is_loading(Dispatcher *dispatcher)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&dispatcher->lock);
    return dispatcher->loading;
}
