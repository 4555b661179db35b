// Which back end gets each launch, with stand-ins for both whose ends the tests decide.
#include "cuda/base/clock.h"
#include "cuda/checks/dispatcher.h"
#include "cuda/trace/work_meter.h"
#include "tests/support/ptx.h"

static struct {
    const char *unfit, *failure; // of opening the GPU, and of running on it
    bool absent, in_series;
    atomic_bool cpu_is_endless, driver_is_stuck, cancel;
    bool cancels_on_rehearsal;
    uint64_t work; // of a launch on the CPU
    bool is_nearly_done;
    atomic_uint opened, closed, rehearsals, gpu_runs;
} machine;

static Dispatcher *dispatcher;
static Kernel kernels[2] = {{.id = 1}, {.id = 2}};
static Launch launch;
static Error error;

static void close_gpu(Backend *backend)
{
    (void)backend;
    machine.closed++;
}

static Backend *open_gpu(bool *absent, Error *failure)
{
    static Backend gpu = {.name = "stand-in", .has_own_memory = true, .destroy = close_gpu};
    machine.opened++;
    while (machine.driver_is_stuck) g_usleep(100);
    *absent = machine.absent;
    if (machine.unfit) error_set(failure, "%s", machine.unfit);
    return machine.unfit ? NULL : &gpu;
}

static bool trace_on(Tracer *tracer, Backend *backend, const Launch *given, const TraceOptions *options, Trace *trace,
                     Error *failure)
{
    (void)given;
    *trace = (Trace){0};
    if (backend == cpu_backend()) {
        WorkMeter unwatched = {0}, *meter = options->meter ? options->meter : &unwatched;
        meter->work = machine.work;
        if (machine.cpu_is_endless || machine.is_nearly_done) {
            meter->began = clock_seconds() - 10;
            meter->blocks_done = machine.is_nearly_done ? 1000000 : 1;
            meter->blocks_left = 1;
        }
        if (machine.is_nearly_done) g_usleep(20000);
        // After a failure on the GPU, this only has to last until the loader has noted that.
        while (machine.cpu_is_endless && !*options->cancel) {
            bool has_failed = (machine.unfit && machine.opened) || (machine.failure && machine.rehearsals);
            if (has_failed && !dispatcher_is_loading(dispatcher)) return true;
            g_usleep(100);
        }
        return !(options->cancel && *options->cancel) || FAIL(failure, "cancelled");
    }
    ++*(tracer ? &machine.gpu_runs : &machine.rehearsals);
    if (machine.cancels_on_rehearsal) {
        machine.cancel = true;
        while (!*options->cancel) g_usleep(100);
        return FAIL(failure, "cancelled");
    }
    return !machine.failure || FAIL(failure, "%s\nmore", machine.failure);
}

static int begin(void **state)
{
    (void)state;
    memset(&machine, 0, sizeof machine);
    launch = (Launch){.kernel = kernels, .grid = {64, 1, 1}, .block = {64, 1, 1}};
    kernels[0].references = kernels[1].references = 1;
    dispatcher = dispatcher_create(BACKEND_AUTO, open_gpu, trace_on, &error);
    return 0;
}

static int end(void **state)
{
    (void)state;
    g_clear_pointer(&dispatcher, dispatcher_destroy);
    machine.driver_is_stuck = false;
    while (dispatchers_are_loading()) g_usleep(100);
    error_clear(&error);
    return machine.closed != (machine.unfit ? 0 : machine.opened);
}

static bool try_run(Trace *trace)
{
    TraceOptions options = {.cancel = &machine.cancel, .in_series = machine.in_series};
    return dispatcher_run(dispatcher, (Tracer *)&machine, &launch, &options, trace, &error);
}

static const Trace *run(void)
{
    static Trace trace;
    assert_succeeds(try_run(&trace), &error);
    return &trace;
}

static void small_work_never_opens_the_gpu(void **state)
{
    (void)state;
    for (int i = 0; i < 100; i++) assert_null(run()->gpu);
    assert_null(run()->fallback);
    assert_int_equal(machine.opened, 0);
}

static void long_work_moves_to_the_gpu_kernel_by_kernel(void **state)
{
    (void)state;
    machine.cpu_is_endless = true;
    assert_string_equal(run()->gpu, "stand-in");
    machine.cpu_is_endless = false;
    assert_non_null(run()->gpu);
    assert_true(machine.rehearsals == 1 && machine.gpu_runs == 2);
    launch.kernel = &kernels[1];
    assert_null(run()->gpu);
}

static void a_failed_rehearsal_leaves_the_cpu_to_finish_and_say_why(void **state)
{
    (void)state;
    dispatcher_gpu(dispatcher);
    machine.cpu_is_endless = true;
    machine.failure = "too new";
    assert_string_equal(run()->fallback, "too new");
    assert_int_equal(machine.gpu_runs, 0);
}

static void each_kernel_falls_back_by_itself_until_a_smaller_launch(void **state)
{
    (void)state;
    dispatcher_set_policy(dispatcher, DISPATCH_GPU_FIRST);
    machine.failure = "too long";
    assert_string_equal(run()->fallback, "too long");
    machine.failure = NULL;
    assert_null(run()->gpu);
    launch.kernel = &kernels[1];
    assert_non_null(run()->gpu);
    launch.kernel = kernels;
    launch.grid.x /= 2;
    assert_true(run()->gpu && !run()->fallback);
}

static void an_unfit_gpu_is_told_of(void **state)
{
    (void)state;
    machine.unfit = "old driver";
    machine.cpu_is_endless = true;
    assert_string_equal(run()->fallback, "old driver");
}

static void an_absent_gpu_is_not(void **state)
{
    (void)state;
    machine.unfit = "no driver";
    machine.absent = true;
    dispatcher_set_policy(dispatcher, DISPATCH_GPU_FIRST);
    assert_null(run()->fallback);
    assert_int_equal(dispatcher_preload(dispatcher, &launch, &(TraceOptions){0}), PRELOAD_NO_GPU);
}

static void compared_values_come_from_one_back_end(void **state)
{
    (void)state;
    Blob expected = {0};
    launch.buffer_count = 1;
    launch.buffers[0].expected = &expected;
    assert_non_null(run()->gpu);
    launch.buffers[0].expected = NULL;
    launch.kernel = &kernels[1];
    dispatcher_set_policy(dispatcher, DISPATCH_AS_LAST);
    assert_non_null(run()->gpu);
}

static void the_gpu_that_was_asked_for_never_falls_back(void **state)
{
    (void)state;
    dispatcher_destroy(dispatcher);
    dispatcher = dispatcher_create(BACKEND_GPU, open_gpu, trace_on, &error);
    machine.failure = "too new";
    assert_false(try_run(&(Trace){0}));
    assert_contains(error.text, "too new");
}

static void a_cancel_stops_both_and_blames_neither(void **state)
{
    (void)state;
    dispatcher_gpu(dispatcher);
    machine.cpu_is_endless = machine.cancels_on_rehearsal = true;
    assert_false(try_run(&(Trace){0}));
    while (dispatcher_is_loading(dispatcher)) g_usleep(100);
    machine.cancel = machine.cancels_on_rehearsal = false;
    assert_non_null(run()->gpu);
}

static void a_preloaded_kernel_goes_straight_to_the_gpu(void **state)
{
    (void)state;
    while (dispatcher_preload(dispatcher, &launch, &(TraceOptions){0}) == PRELOAD_WAIT) g_usleep(100);
    assert_non_null(run()->gpu);
    assert_int_equal(machine.rehearsals, 1);
}

static void a_launch_for_one_row_stays_on_the_cpu_until_it_is_slow(void **state)
{
    (void)state;
    machine.in_series = true;
    launch.buffer_count = 1;
    launch.buffers[0].shape = shape_pitched(ELEMENT_F32, LAYOUT_ROWS, 4096, 4096, 1, 4096 * sizeof(float));
    while (dispatcher_preload(dispatcher, &launch, &(TraceOptions){0}) == PRELOAD_WAIT) g_usleep(100);
    assert_null(run()->gpu);
    machine.work = 1 << 20;
    for (int i = 0; i < 1000; i++) assert_null(run()->gpu);
    machine.work = 1ULL << 40;
    assert_non_null(run()->gpu);
    machine.work = 1;
    assert_non_null(run()->gpu);
}

static void long_work_that_is_nearly_done_never_opens_the_gpu(void **state)
{
    (void)state;
    machine.is_nearly_done = true;
    assert_null(run()->gpu);
    assert_int_equal(machine.opened, 0);
}

static int launches_before_the_gpu(void)
{
    int count = 0;
    while (!run()->gpu) count++;
    return count;
}

static void a_program_works_longer_before_it_opens_the_gpu(void **state)
{
    (void)state;
    machine.in_series = true;
    machine.work = 10000000;
    assert_int_equal(launches_before_the_gpu(), 53);
    launch.kernel = &kernels[1];
    assert_int_equal(launches_before_the_gpu(), 6);
}

static void *free_the_driver(void *unused)
{
    g_usleep(20000);
    machine.driver_is_stuck = false;
    return unused;
}

static void a_program_moves_at_the_same_launch_however_slow_the_driver(void **state)
{
    (void)state;
    machine.in_series = true;
    machine.driver_is_stuck = true;
    machine.work = 10000000;
    dispatcher_start_gpu(dispatcher);
    GThread *later = g_thread_new(NULL, free_the_driver, NULL);
    assert_int_equal(launches_before_the_gpu(), 6);
    g_thread_join(later);
    launch.kernel = &kernels[1];
    while (dispatcher_preload(dispatcher, &launch, &(TraceOptions){0}) == PRELOAD_WAIT) g_usleep(100);
    assert_int_equal(launches_before_the_gpu(), 6);
}

static void nothing_waits_for_a_slow_driver(void **state)
{
    (void)state;
    machine.driver_is_stuck = true;
    dispatcher_start_gpu(dispatcher);
    assert_null(run()->gpu);
    g_clear_pointer(&dispatcher, dispatcher_destroy);
    assert_true(dispatchers_are_loading());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(small_work_never_opens_the_gpu),
        TEST(long_work_moves_to_the_gpu_kernel_by_kernel),
        TEST(a_failed_rehearsal_leaves_the_cpu_to_finish_and_say_why),
        TEST(each_kernel_falls_back_by_itself_until_a_smaller_launch),
        TEST(an_unfit_gpu_is_told_of),
        TEST(an_absent_gpu_is_not),
        TEST(compared_values_come_from_one_back_end),
        TEST(the_gpu_that_was_asked_for_never_falls_back),
        TEST(a_cancel_stops_both_and_blames_neither),
        TEST(a_preloaded_kernel_goes_straight_to_the_gpu),
        TEST(a_launch_for_one_row_stays_on_the_cpu_until_it_is_slow),
        TEST(long_work_that_is_nearly_done_never_opens_the_gpu),
        TEST(a_program_moves_at_the_same_launch_however_slow_the_driver),
        TEST(a_program_works_longer_before_it_opens_the_gpu),
        TEST(nothing_waits_for_a_slow_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
