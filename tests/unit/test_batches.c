// Random straight code whose accesses lie at fixed distances: the GPU's batches and its digest of the stores.
#include <string.h>

#include "cuda/checks/replay.h"
#include "cuda/gpu/batches.h"
#include "tests/support/snippet.h"

enum { KERNELS = 24, LAUNCHES = 16, MOST_THREADS = 5 * 96, MOST_INSTRUCTIONS = 400, SKIP = -1 };

// Each thread reads the place of its pixel from `in`, loads around that place in `in`, and stores the pixel in `out`.
typedef struct {
    Launch launch;
    uint32_t size, channels;
    bool is_dense; // its stores cover the pixel and no more
} PixelKernel;

static Error error;

// From the register %a<from> to the next free one, by a constant or by a multiple of the grid's width.
static uint32_t write_step(GString *body, uint32_t from, uint32_t *next, uint32_t size, uint64_t *seed)
{
    int32_t times = ((int32_t)random_between(seed, 0, 12) - 3) * (int32_t)size;
    uint32_t style = random_between(seed, 0, 4), to = style == 0 ? from : (*next)++;
    if (style <= 1) g_string_append_printf(body, "add.s64 %%a%u, %%a%u, %d;\n", to, from, times);
    if (style == 2) g_string_append_printf(body, "add.s64 %%a%u, %%by_grid, %%a%u;\n", to, from);
    if (style == 3) g_string_append_printf(body, "sub.s64 %%a%u, %%a%u, %%by_grid;\n", to, from);
    if (style == 4) // this wraps at 32 bits, so it starts a family of its own
        g_string_append_printf(body, "add.s32 %%w%u, %%r0, %d; cvt.u64.u32 %%b%u, %%w%u; add.s64 %%a%u, %%in, %%b%u;\n",
                               to, times, to, to, to, to);
    return to;
}

static PixelKernel make_kernel(uint64_t *seed)
{
    PixelKernel made = {.size = 1U << random_between(seed, 0, 2)};
    made.channels = random_between(seed, 1, 4);
    made.is_dense = random_between(seed, 0, 3);
    uint32_t size = made.size, next = 2;
    g_autoptr(GString) body = g_string_new(".reg .b64 %a<64>, %b<64>, %by_grid; .reg .b32 %w<64>;\n");
    g_string_append_printf(body,
                           "mov.u32 %%r3, %%nctaid.x; mul.wide.u32 %%by_grid, %%r3, %u; mov.u32 %%r2, %%id;\n"
                           "mad.wide.u32 %%d0, %%id, 4, %%in; ld.global.u32 %%r0, [%%d0];\n"
                           "setp.eq.s32 %%p0, %%r0, %d; @%%p0 ret;\n"
                           "cvt.u64.u32 %%d1, %%r0; add.s64 %%a0, %%in, %%d1; add.s64 %%a1, %%d1, %%out;\n",
                           size, SKIP);
    for (uint32_t loads = random_between(seed, 1, 20), at = 0; loads--;) {
        at = write_step(body, random_between(seed, 0, 2) ? at : 0, &next, size, seed);
        g_string_append_printf(body, "ld.global.u%u %%r1, [%%a%u+%u]; mad.lo.u32 %%r2, %%r2, 31, %%r1;\n", 8 * size, at,
                               random_between(seed, 0, 2) * size);
    }
    for (uint32_t channel = made.channels; channel--;)
        g_string_append_printf(body, "st.global.u%u [%%a1+%u], %%r2; add.u32 %%r2, %%r2, 1;\n", 8 * size,
                               (made.is_dense ? channel : 2 * channel) * size);
    assert_succeeds(snippet_launch(&(Snippet){.body = body->str}, &made.launch, &error), &error);
    assert_true(made.launch.kernel->instruction_count <= MOST_INSTRUCTIONS);
    return made;
}

static void deal_pixels(uint32_t *pixels, uint32_t count, uint64_t *seed)
{
    uint32_t order = random_between(seed, 0, 4);
    for (uint32_t i = 0; i < count; i++) pixels[i] = order == 0 ? count - 1 - i : i;
    for (uint32_t i = 1; order == 1 && i < count; i++) {
        uint32_t other = random_between(seed, 0, i);
        pixels[i] = pixels[other];
        pixels[other] = i;
    }
}

// Gives the pixels that no thread is told to write.
static uint32_t make_launch(PixelKernel *made, uint64_t *seed)
{
    Launch *launch = &made->launch;
    uint32_t width = random_between(seed, 0, 1) ? 32 * random_between(seed, 1, 3) : random_between(seed, 2, 96);
    uint32_t height = random_between(seed, 1, 5), threads = width * height, pixel = made->size * made->channels;
    uint32_t pitch = width * pixel + (random_between(seed, 0, 2) ? 0 : 16), pixels[MOST_THREADS];
    launch->block.x = width;
    launch->grid.x = height;
    ElementType type = made->size == 1 ? ELEMENT_U8 : made->size == 2 ? ELEMENT_U16 : ELEMENT_U32;
    Buffer *in = &launch->buffers[SNIPPET_IN], *out = &launch->buffers[SNIPPET_OUT];
    out->shape = shape_pitched(type, LAYOUT_ROWS, width, height, made->channels, pitch);
    out->must_be_filled = true;
    in->shape = shape_packed(ELEMENT_U32, LAYOUT_ROWS, MAX(threads, pitch * height / 4 + 8), 1, 1);
    blob_release(in->contents);
    in->contents = blob_create(shape_bytes(&in->shape), &error);
    uint32_t *words = (uint32_t *)in->contents->data;
    for (uint32_t i = 0; i < in->shape.width; i++) words[i] = (uint32_t)random_bits(seed);
    deal_pixels(pixels, threads, seed);
    for (uint32_t i = 0; i < threads; i++) words[i] = pixels[i] / width * pitch + pixels[i] % width * pixel;
    uint32_t mistake = random_between(seed, 0, 7), victim = random_between(seed, 1, threads - 1);
    if (mistake == 0) words[victim] = (uint32_t)SKIP;
    if (mistake == 1) words[victim] = words[victim - 1]; // as many stores as a right launch makes
    if (mistake == 2) words[victim] = pitch * height;
    return mistake <= 2;
}

static uint64_t addresses[MOST_INSTRUCTIONS][MOST_THREADS];

static bool note_addresses(const Event *event)
{
    EACH_EVENT_LANE (lane, event)
        addresses[event->instruction][event->first_thread + lane] = event->origin + event_offset(event, lane);
    return true;
}

static uint32_t *number_stretches(const Kernel *kernel)
{
    uint32_t *stretches = g_new0(uint32_t, kernel->instruction_count + 1);
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        stretches[i + 1] = stretches[i] + (kernel->instructions[i].role == ROLE_EXIT);
    return stretches;
}

// Gives how many members follow a leader.
static uint32_t check_distances(const Launch *launch, const AccessBatch *batch, const BatchPart *parts,
                                const Spacings *spacings)
{
    uint32_t followers = 0;
    for (uint32_t i = batch->first; i < batch->end; i++) {
        if (!parts[i].is_member) continue;
        const AccessFamily *family = &batch->families[parts[i].family];
        uint64_t step = distance_in(launch, &spacings->steps[spacings->items[family->spacing].first + parts[i].place]);
        for (uint32_t thread = 0; thread < launch_threads(launch); thread++)
            if (addresses[i][thread]) assert_int_equal(addresses[i][thread], addresses[family->leader][thread] + step);
        followers += i != family->leader;
    }
    return followers;
}

static void members_lie_where_their_spacing_says(void **state)
{
    (void)state;
    static const Audience nobody;
    static Spacings spacings;
    static const Trace unused;
    uint64_t seed = 1;
    for (int round = 0; round < 10 * KERNELS; round++) {
        PixelKernel made = make_kernel(&seed);
        const Kernel *kernel = made.launch.kernel;
        make_launch(&made, &seed);
        memset(addresses, 0, kernel->instruction_count * sizeof *addresses);
        Replay replay = {.hear = note_addresses, .events = {.buffers = UINT32_MAX, .faults = 1}};
        assert_succeeds(replay_once(&made.launch, &unused, NULL, &replay, &error), &error);
        g_autofree Hint *hints = hints_find(kernel, &(HintSlots){0});
        uint32_t *stretches = number_stretches(kernel);
        spacings.count = spacings.step_count = 0;
        BatchPlan plan = batch_plan_make(kernel, &nobody, hints, stretches, &spacings);
        g_free(stretches);
        uint32_t followers = 0;
        for (guint i = 0; i < plan.batches->len; i++)
            followers +=
                check_distances(&made.launch, &g_array_index(plan.batches, AccessBatch, i), plan.parts, &spacings);
        for (uint32_t i = 0; i < kernel->instruction_count; i++)
            assert_int_equal(plan.parts[i].is_member, kernel->instructions[i].space == SPACE_GLOBAL);
        assert_true(followers >= made.channels - 1);
        batch_plan_release(&plan);
        launch_release(&made.launch);
    }
}

static Blob *trace_and_read(Tracer *tracer, const Launch *launch, const TraceOptions *options, Trace *trace)
{
    assert_succeeds(tracer_run(tracer, launch, options, trace, &error), &error);
    trace->tally.cells_claimed = 0; // each back end has its own way
    bool whole = options->with_trace_buffer;
    Blob *bytes = blob_create(whole ? trace->layout.size : shape_bytes(&launch->buffers[SNIPPET_OUT].shape), &error);
    assert_succeeds(whole ? tracer_read_trace_buffer(tracer, bytes->data, &error)
                          : tracer_read_buffer(tracer, SNIPPET_OUT, bytes->data, &error),
                    &error);
    return bytes;
}

static void compare_launch(Tracer *cpu, const PixelKernel *made, const TraceOptions *options, uint32_t missed)
{
    static Trace got, wanted;
    const Launch *launch = &made->launch;
    Blob *bytes = trace_and_read(test_backend(), launch, options, &got);
    Blob *right = trace_and_read(cpu, launch, options, &wanted);
    const BufferSummary *summary = &got.buffers[SNIPPET_OUT];
    uint64_t size = shape_bytes(&launch->buffers[SNIPPET_OUT].shape);
    if (made->is_dense) assert_int_equal(summary->marked[MARK_UNWRITTEN].count, missed * made->channels);
    assert_memory_equal(&got.tally, &wanted.tally, sizeof got.tally);
    assert_memory_equal(summary, &wanted.buffers[SNIPPET_OUT], offsetof(BufferSummary, alpha_all_zero));
    if (!summary->marked[MARK_CONTESTED].count) assert_memory_equal(bytes->data, right->data, size);
    if (options->with_trace_buffer) {
        const TraceBufferLayout *layout = &got.layout;
        const uint32_t *owners = (const uint32_t *)(bytes->data + layout->owners);
        const uint32_t *right_owners = (const uint32_t *)(right->data + wanted.layout.owners);
        for (uint64_t offset = 0; offset < size; offset++)
            assert_int_equal(owners[offset >> layout->cell_shift], right_owners[offset >> wanted.layout.cell_shift]);
        assert_memory_equal(bytes->data + layout->pyramid, right->data + layout->pyramid,
                            layout->size - layout->pyramid);
    }
    blob_release(bytes);
    blob_release(right);
    trace_release(&got);
    trace_release(&wanted);
}

// Launches that fill their output follow some that do not, and find their memory as those left it.
static void every_launch_of_a_kernel_counts_as_on_the_cpu(void **state)
{
    (void)state;
    uint64_t seed = 2;
    Tracer *cpu = tracer_create(BACKEND_CPU, &error);
    for (int round = 0; round < KERNELS; round++) {
        PixelKernel made = make_kernel(&seed);
        for (int i = 0; i < LAUNCHES; i++) {
            uint32_t missed = make_launch(&made, &seed);
            bool draws = random_between(&seed, 0, 1) && made.size == 1; // a range of raced values would vary
            compare_launch(cpu, &made, &(TraceOptions){draws, SNIPPET_OUT, .no_owners = true}, missed);
        }
        launch_release(&made.launch);
    }
    tracer_destroy(cpu);
}

static void assert_owners_of_channels(const char *stores, uint32_t threads_a_pixel, uint32_t shift_on_gpu)
{
    enum { PIXELS = 32, CHANNELS = 4 };
    static Trace trace;
    Launch launch;
    Snippet snippet = {.body = stores, .threads = PIXELS * threads_a_pixel};
    assert_succeeds(snippet_launch(&snippet, &launch, &error), &error);
    launch.buffers[SNIPPET_OUT].shape = shape_packed(ELEMENT_U8, LAYOUT_ROWS, PIXELS, 1, CHANNELS);
    TraceOptions drawn = {.with_trace_buffer = true, .shown = SNIPPET_OUT};
    for (int again = 0; again < 2; again++) {
        Blob *bytes = trace_and_read(test_backend(), &launch, &drawn, &trace);
        const uint32_t *owners = (const uint32_t *)(bytes->data + trace.layout.owners);
        assert_int_equal(trace.layout.cell_shift, tracer_uses_gpu(test_backend()) ? shift_on_gpu : 0);
        assert_int_equal(trace.buffers[SNIPPET_OUT].written.count, PIXELS * CHANNELS);
        for (uint32_t i = 0; i < PIXELS * CHANNELS; i++)
            assert_int_equal(owner_thread(owners[i >> trace.layout.cell_shift]), i * threads_a_pixel / CHANNELS);
        blob_release(bytes);
        trace_release(&trace);
    }
    launch_release(&launch);
}

static void a_pixel_has_one_owner_only_if_one_thread_stores_it(void **state)
{
    (void)state;
    assert_owners_of_channels("st.global.u8 [%mine], 1; st.global.u8 [%mine+1], 1;"
                              "st.global.u8 [%mine+2], 1; st.global.u8 [%mine+3], 1;",
                              1, 2);
    assert_owners_of_channels("mad.wide.u32 %d0, %id, 2, %out; st.global.u8 [%d0], 1; st.global.u8 [%d0+1], 1;", 2, 0);
}

// A store that goes astray leaves the hashes of its ends in two places, and no other store may leave the same.
static void no_two_stores_have_one_digest(void **state)
{
    (void)state;
    enum { STORES = 1 << 16, BUFFERS = 2, SIZES = 3 };
    g_autofree uint64_t *digests = g_new(uint64_t, (size_t)STORES * BUFFERS * SIZES);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t i = 0; i < STORES * BUFFERS * SIZES; i++) {
        FillDigest digest = {0};
        uint32_t bytes = 2 + i / STORES % SIZES;
        fill_digest_add(&digest, i / STORES / SIZES, i % STORES * bytes, bytes);
        digests[i] = (uint64_t)digest.high << 32 | digest.low;
        assert_true(digests[i] && g_hash_table_add(seen, &digests[i]));
    }
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {cmocka_unit_test(members_lie_where_their_spacing_says),
                                       cmocka_unit_test(every_launch_of_a_kernel_counts_as_on_the_cpu),
                                       cmocka_unit_test(a_pixel_has_one_owner_only_if_one_thread_stores_it),
                                       cmocka_unit_test(no_two_stores_have_one_digest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
