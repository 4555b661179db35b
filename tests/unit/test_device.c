// The device model alone, with this process's own array as the host's memory.
#include <string.h>

#include "app/report/wording.h"
#include "cuda/capture/device/allocate.h"
#include "cuda/capture/device/copies.h"
#include "cuda/capture/device/device.h"
#include "cuda/capture/device/launches.h"
#include "cuda/capture/device/rejections.h"
#include "cuda/capture/device/steering.h"
#include "cuda/capture/device/streams.h"
#include "tests/support/ptx.h"
#include "tests/support/support.h"

enum { WORDS = 960, BYTES = 4 * WORDS, HOST_ADDRESS = 0x7000000 };

// Each kernel stores `value` at out[y * stride + x], and they differ in where the stride comes from.
#define FILL(name, load_stride)                                                                                        \
    ".visible .entry " name "(.param .u64 out, .param .u64 in, .param .u32 coded, .param .u32 value) {\n"              \
    ".reg .b32 %r<8>; .reg .b64 %d<4>;\n" load_stride "\n"                                                             \
    "mov.u32 %r2, %tid.x; mov.u32 %r3, %tid.y; mad.lo.u32 %r4, %r3, %r1, %r2; mul.wide.u32 %d1, %r4, 4;\n"             \
    "ld.param.u64 %d2, [out]; add.u64 %d3, %d2, %d1; ld.param.u32 %r5, [value]; st.global.u32 [%d3], %r5; ret; }\n"

// clang-format off
static const char ptx_text[] = PTX_HEADER
    ".const .align 4 .u32 stride = 12;\n"
    FILL("by_argument", "ld.param.u32 %r0, [coded]; not.b32 %r1, %r0;")
    FILL("by_constant", "ld.const.u32 %r1, [stride];")
    FILL("by_memory", "ld.param.u64 %d0, [in]; ld.global.u32 %r1, [%d0];");
// clang-format on

typedef enum { BY_ARGUMENT, BY_CONSTANT, BY_MEMORY, KERNEL_COUNT } StrideSource;

typedef struct {
    uint64_t out, in;
    uint32_t coded, value; // the first is the stride inverted, which is no hint of any shape
} FillArguments;

typedef struct {
    Device *device;
    DeviceSymbol *kernels[KERNEL_COUNT], *stride;
    uint64_t in;
    uint32_t host[WORDS];
    Error error;
    int64_t guarded_bytes;
} Rig;

static uint8_t *host_bytes(Rig *rig, uint64_t address, size_t size)
{
    uint64_t offset = address - HOST_ADDRESS;
    return offset <= BYTES && size <= BYTES - offset ? (uint8_t *)rig->host + offset : NULL;
}

static bool read_host(void *rig, uint64_t address, void *bytes, size_t size)
{
    const uint8_t *there = host_bytes(rig, address, size);
    if (there) memcpy(bytes, there, size);
    return there != NULL;
}

static bool write_host(void *rig, uint64_t address, const void *bytes, size_t size)
{
    uint8_t *there = host_bytes(rig, address, size);
    if (there) memcpy(there, bytes, size);
    return there != NULL;
}

static bool note_guard(void *rig, uint64_t address, uint64_t size, GuardLevel level)
{
    (void)address;
    ((Rig *)rig)->guarded_bytes += level != GUARD_NONE ? (int64_t)size : -(int64_t)size;
    return true;
}

static HostLine line_of_site(void *rig, SiteId site)
{
    (void)rig;
    return (HostLine){g_intern_static_string("main.cu"), NULL, site};
}

static Blob *no_source(void *rig, const char *path)
{
    (void)rig;
    (void)path;
    return NULL;
}

static uint64_t allocate(Rig *rig, uint64_t size)
{
    uint64_t address;
    assert_int_equal(device_allocate_bytes(rig->device, MEMORY_DEVICE, size, &address), DEVICE_OK);
    return address;
}

static void rig_open(Rig *rig)
{
    static const char *const names[KERNEL_COUNT] = {"by_argument", "by_constant", "by_memory"};
    *rig = (Rig){0};
    Host host = {rig, read_host, write_host, .guard = note_guard, .line_at = line_of_site, .source_of = no_source};
    rig->device = device_create(&(DeviceOptions){.tracer = test_backend()}, &host, &rig->error);
    Blob *ptx = blob_of_text(ptx_text);
    DeviceModule *module = device_load_module(rig->device, "fill.ptx", ptx, NULL);
    blob_release(ptx);
    for (int i = 0; i < KERNEL_COUNT; i++) rig->kernels[i] = device_add_function(rig->device, module, names[i], 0);
    rig->stride = device_add_variable(rig->device, module, "stride", sizeof(uint32_t), 0);
    rig->in = allocate(rig, sizeof(uint32_t));
}

static Recording *rig_close(Rig *rig)
{
    Recording *recording = device_finish(rig->device, ENDING_EXITED, 0);
    assert_succeeds(recording, &rig->error);
    device_destroy(rig->device);
    error_clear(&rig->error);
    return recording;
}

static DeviceStatus launch(Rig *rig, StrideSource source, Dim3 block, FillArguments arguments)
{
    LaunchRequest request = {rig->kernels[source], {1, 1, 1}, block, .arguments = (const uint8_t *)&arguments};
    DeviceStatus status = device_launch(rig->device, &request);
    assert_succeeds(status != DEVICE_ABORTED, &rig->error);
    return status;
}

static void fill(Rig *rig, StrideSource source, uint64_t out, uint32_t stride, uint32_t value)
{
    rig->host[0] = stride;
    if (source == BY_CONSTANT) device_copy_to_variable(rig->device, rig->stride, 0, HOST_ADDRESS, 4, COPY_BY_POINTERS);
    if (source == BY_MEMORY) device_copy(rig->device, rig->in, HOST_ADDRESS, 4, COPY_HOST_TO_DEVICE);
    FillArguments arguments = {out, rig->in, source == BY_ARGUMENT ? ~stride : 0, value};
    assert_int_equal(launch(rig, source, (Dim3){4, 4, 1}, arguments), DEVICE_OK);
}

static void assert_words(char *words, const char *expected)
{
    assert_string_equal(words, expected);
    g_free(words);
}

static void a_kernels_stores_come_back_to_the_host(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    uint64_t out = allocate(&rig, BYTES);
    assert_int_equal(device_set(rig.device, out, 1, BYTES), DEVICE_OK);
    fill(&rig, BY_MEMORY, out, 10, 7);
    assert_int_equal(device_copy(rig.device, HOST_ADDRESS, out, BYTES, COPY_DEVICE_TO_HOST), DEVICE_OK);
    for (int i = 0; i < WORDS; i++) assert_int_equal(rig.host[i], i < 40 && i % 10 < 4 ? 7 : 0x01010101);
    g_autoptr(Recording) recording = rig_close(&rig);
    assert_int_equal(recording->launches, 1);
    assert_int_equal(recording->host_findings->len, 0);
    assert_int_equal(recording_record(recording, 0)->program.holes[0].count, WORDS - 16);
}

static void a_reset_restores_variables_and_ends_handles(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    DeviceHandle stream = device_create_stream(rig.device, true), event = device_create_event(rig.device, true);
    assert_int_equal(device_use_stream(rig.device, stream, true), DEVICE_OK);
    assert_int_equal(device_use_stream(rig.device, event, true), DEVICE_INVALID_HANDLE);
    fill(&rig, BY_CONSTANT, allocate(&rig, BYTES), 20, 0);
    device_reset(rig.device);
    assert_int_equal(device_copy_from_variable(rig.device, rig.stride, 0, HOST_ADDRESS, 4, COPY_DEVICE_TO_HOST),
                     DEVICE_OK);
    assert_int_equal(rig.host[0], 12);
    assert_false(device_pointer_info(rig.device, rig.in, &(PointerInfo){0}));
    assert_int_not_equal(device_create_stream(rig.device, true), stream);
    assert_int_equal(device_use_stream(rig.device, stream, true), DEVICE_INVALID_HANDLE);
    recording_free(rig_close(&rig));
}

static void mistakes_are_refused_and_noted_once(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    device_begin_call(rig.device, "allocate", 3);
    uint64_t small = allocate(&rig, 100);
    device_begin_call(rig.device, "copy", 4);
    for (int i = 0; i < 2; i++)
        assert_int_equal(device_copy(rig.device, small, HOST_ADDRESS, 101, COPY_HOST_TO_DEVICE), DEVICE_INVALID_VALUE);
    device_begin_call(rig.device, "free", 5);
    assert_int_equal(device_free(rig.device, MEMORY_DEVICE, small), DEVICE_OK);
    device_begin_call(rig.device, "free", 6);
    assert_int_equal(device_free(rig.device, MEMORY_DEVICE, small), DEVICE_INVALID_VALUE);
    assert_int_equal(launch(&rig, BY_CONSTANT, (Dim3){2000, 1, 1}, (FillArguments){0}), DEVICE_INVALID_CONFIGURATION);
    device_notice_rejections(rig.device);

    g_autoptr(Recording) recording = rig_close(&rig);
    assert_int_equal(recording->host_findings->len, 3);
    const HostFinding *found = recording_host_finding(recording, 0);
    assert_int_equal(found[0].times, 2);
    assert_int_equal(found[0].at.line, 4);
    assert_words(finding_message(&found[0].finding),
                 "It covers 101 bytes, but the memory allocated on line 3 has 100. CUDA refuses the whole call.");
    assert_words(finding_summary(&found[1].finding), "free is given a pointer that has been freed");
    assert_words(finding_message(&found[1].finding),
                 "It points into the memory allocated on line 3, which was freed on line 5.");
    assert_words(finding_summary(&found[2].finding), "by_constant is never run");
    assert_int_equal(found[2].finding.severity, SEVERITY_NOTE);
}

static void a_kernels_failure_is_known_only_after_a_wait(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    fill(&rig, BY_ARGUMENT, HOST_ADDRESS, 4, 0);
    assert_int_equal(device_known_failure(rig.device), DEVICE_OK);
    device_wait(rig.device);
    assert_int_equal(device_known_failure(rig.device), DEVICE_ILLEGAL_ADDRESS);
    g_autoptr(Recording) recording = rig_close(&rig);
    assert_int_equal(recording_host_finding(recording, 0)->finding.kind, KIND_HOST_POINTER);
}

typedef struct {
    StrideSource source;
    uint32_t stride, value;
    uint64_t size;
} FillStep;

static Recording *record_steps(const FillStep *steps, size_t count)
{
    Rig rig;
    rig_open(&rig);
    uint64_t whole = allocate(&rig, BYTES);
    for (const FillStep *step = steps; step < steps + count; step++) {
        uint64_t out = step->size == BYTES ? whole : allocate(&rig, step->size);
        fill(&rig, step->source, out, step->stride, step->value);
        if (out != whole) assert_int_equal(device_free(rig.device, MEMORY_DEVICE, out), DEVICE_OK);
    }
    return rig_close(&rig);
}

static char *diagnosis_words(const Diagnosis *diagnosis)
{
    GString *all = g_string_new(NULL);
    for (uint32_t i = 0; i < diagnosis->finding_count + diagnosis->index_count; i++) {
        char *words = i < diagnosis->finding_count
                          ? finding_message(&diagnosis->findings[i])
                          : observed_index_text(&diagnosis->indexes[i - diagnosis->finding_count]);
        g_string_append(all, words);
        g_free(words);
    }
    return g_string_free(all, FALSE);
}

static void a_launch_gets_the_shape_and_diagnosis_that_it_would_get_alone(void **state)
{
    (void)state;
    static const uint32_t strides[] = {8, 10, 13, 17, 20, 24, 400};
    FillStep steps[120];
    uint64_t seed = 11, widths = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        steps[i] = (FillStep){random_between(&seed, 0, KERNEL_COUNT - 1),
                              strides[random_between(&seed, 0, COUNT_OF(strides) - 1)],
                              random_between(&seed, 0, 3) ? 7 : random_between(&seed, 1, 60),
                              random_between(&seed, 0, 3) ? BYTES : BYTES / 2};
    g_autoptr(Recording) together = record_steps(steps, COUNT_OF(steps));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        g_autoptr(Recording) alone = record_steps(&steps[i], 1);
        const Record *got = recording_record(together, i), *expected = recording_record(alone, 0);
        assert_true(shapes_equal(&got->launch.buffers[0].shape, &expected->launch.buffers[0].shape));
        char *words = diagnosis_words(&expected->diagnosis);
        assert_words(diagnosis_words(&got->diagnosis), words);
        g_free(words);
        if (got->launch.buffers[0].shape.width == steps[i].stride) widths |= 1ULL << steps[i].stride % 64;
    }
    assert_true(__builtin_popcountll(widths) >= 3); // so the accesses did decide some shapes
}

static void rows_told_by_a_copy_reach_a_launch_that_repeats(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    uint64_t out = allocate(&rig, BYTES);
    for (int i = 0; i < 2; i++) fill(&rig, BY_ARGUMENT, out, 8, 7);
    PitchedPointer to = {HOST_ADDRESS, 120}, from = {out, 120};
    assert_int_equal(device_copy_rows(rig.device, to, from, 120, BYTES / 120, COPY_DEVICE_TO_HOST), DEVICE_OK);
    fill(&rig, BY_ARGUMENT, out, 8, 7);
    g_autoptr(Recording) recording = rig_close(&rig);
    assert_int_equal(shape_pitch(&recording_record(recording, 1)->launch.buffers[0].shape), 32);
    assert_int_equal(shape_pitch(&recording_record(recording, 2)->launch.buffers[0].shape), 120);
}

static bool are_steered_alike(Kernel *kernel, FillArguments a, FillArguments b)
{
    SteeringCache cache = {0};
    g_autoptr(GByteArray) first = g_byte_array_new();
    g_autoptr(GByteArray) second = g_byte_array_new();
    Launch probe = {.kernel = kernel};
    memcpy(probe.arguments, &a, sizeof a);
    steering_append_key(&cache, &probe, false, first);
    memcpy(probe.arguments, &b, sizeof b);
    steering_append_key(&cache, &probe, false, second);
    steering_cache_release(&cache);
    return first->len == second->len && memcmp(first->data, second->data, first->len) == 0;
}

static void a_value_that_is_only_stored_does_not_steer(void **state)
{
    (void)state;
    Rig rig;
    rig_open(&rig);
    Kernel *kernel = device_function_kernel(rig.device, rig.kernels[BY_ARGUMENT]);
    assert_true(are_steered_alike(kernel, (FillArguments){.value = 1}, (FillArguments){.value = 2}));
    assert_false(are_steered_alike(kernel, (FillArguments){.coded = 1}, (FillArguments){.coded = 2}));
    recording_free(rig_close(&rig));
}

enum { STREAMS = 5, BLOCKING_STREAMS = 3, EVENTS = 2, QUEUED = 40 };

// The plain model: each operation lists those that it directly follows. Stream 0 is the legacy one.
typedef struct {
    int streams[QUEUED], awaited[QUEUED]; // the second is an operation, or -1
    bool over[QUEUED];
} OperationLog;

static void finish_operation(OperationLog *log, int index)
{
    if (index < 0 || log->over[index]) return;
    log->over[index] = true;
    finish_operation(log, log->awaited[index]);
    for (int earlier = 0; earlier < index; earlier++) {
        int a = log->streams[earlier], b = log->streams[index];
        if (a == b || (MIN(a, b) == 0 && MAX(a, b) < BLOCKING_STREAMS)) finish_operation(log, earlier);
    }
}

// Gives a bit for each operation that sets a word of the host's array and has not been waited for.
static uint64_t queue_at_random(Rig *rig, uint64_t *seed)
{
    DeviceHandle streams[STREAMS] = {0}, events[EVENTS];
    int recorded[EVENTS] = {-1, -1};
    for (int i = 1; i < STREAMS; i++) streams[i] = device_create_stream(rig->device, i < BLOCKING_STREAMS);
    for (int i = 0; i < EVENTS; i++) events[i] = device_create_event(rig->device, false);
    OperationLog log = {0};
    uint64_t writes = 0;
    for (int i = 0; i < QUEUED; i++) {
        uint32_t action = random_between(seed, 0, 11), event = random_between(seed, 0, EVENTS - 1);
        log.streams[i] = (int)random_between(seed, 0, STREAMS - 1);
        log.awaited[i] = action == 2 || action == 3 ? recorded[event] : -1;
        assert_int_equal(device_use_stream(rig->device, streams[log.streams[i]], true), DEVICE_OK);
        if (action == 0) {
            device_wait_for_stream(rig->device);
            finish_operation(&log, i);
        } else if (action == 1) {
            device_wait_for_event(rig->device, events[event]);
            finish_operation(&log, recorded[event]);
        } else if (action < 4) {
            device_follow_event(rig->device, events[event]);
        } else if (action < 6) {
            device_record_event(rig->device, events[event]);
            recorded[event] = i;
        } else {
            assert_int_equal(device_set(rig->device, HOST_ADDRESS + 4 * (uint64_t)i, 1, 4), DEVICE_OK);
            writes |= 1ULL << i;
        }
        device_end_call(rig->device);
    }
    for (int i = 0; i < QUEUED; i++) writes &= ~((uint64_t)log.over[i] << i);
    return writes;
}

static void a_read_is_early_just_when_no_wait_covers_the_write(void **state)
{
    (void)state;
    uint64_t seed = 3, all = 0;
    for (int round = 0; round < 200; round++) {
        Rig rig;
        rig_open(&rig);
        assert_int_equal(device_register(rig.device, HOST_ADDRESS, 1 << 16), DEVICE_OK);
        uint64_t expected = queue_at_random(&rig, &seed), blamed = 0;
        assert_int_equal(rig.guarded_bytes > 0, expected != 0);
        for (uint32_t i = 0; i < QUEUED; i++) {
            device_begin_call(rig.device, "touch", i + 1);
            pending_judge_touch(rig.device, &(HostTouch){HOST_ADDRESS + 4 * i, 1, .reads = true, .can_step = true});
            device_end_call(rig.device);
        }
        assert_int_equal(rig.guarded_bytes, 0);
        g_autoptr(Recording) recording = rig_close(&rig);
        for (size_t i = 0; i < recording->host_findings->len; i++)
            blamed |= 1ULL << (recording_host_finding(recording, i)->at.line - 1);
        assert_int_equal(blamed, expected);
        all |= blamed;
    }
    assert_true(__builtin_popcountll(all) > QUEUED / 2);
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernels_stores_come_back_to_the_host),
        cmocka_unit_test(a_reset_restores_variables_and_ends_handles),
        cmocka_unit_test(mistakes_are_refused_and_noted_once),
        cmocka_unit_test(a_kernels_failure_is_known_only_after_a_wait),
        cmocka_unit_test(a_launch_gets_the_shape_and_diagnosis_that_it_would_get_alone),
        cmocka_unit_test(rows_told_by_a_copy_reach_a_launch_that_repeats),
        cmocka_unit_test(a_read_is_early_just_when_no_wait_covers_the_write),
        cmocka_unit_test(a_value_that_is_only_stored_does_not_steer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
