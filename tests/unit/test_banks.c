// Wavefronts of shared accesses, against what Nsight Compute counted on a Hopper GPU (docs/checks.md).
#include <stdlib.h>
#include <string.h>

#include "tests/support/snippet.h"

enum { BLOCKS = 515 };

// Each lane finds its offset in `in`, and takes no part if that is negative.
static void prepare(Launch *launch, bool loading, long size)
{
    const char *type = size == 1 ? "u8" : size == 2 ? "u16" : size == 4 ? "u32" : size == 8 ? "v2.u32" : "v4.u32";
    const char *value = size <= 4 ? "%r4" : size == 8 ? "{%r4, %r5}" : "{%r4, %r5, %r6, %r7}";
    g_autofree char *access = loading ? g_strdup_printf("ld.shared.%s %s, [%%r1]", type, value)
                                      : g_strdup_printf("st.shared.%s [%%r1], %s", type, value);
    g_autofree char *body = g_strdup_printf("mad.wide.u32 %%d0, %%t, 4, %%in; ld.global.u32 %%r0, [%%d0];"
                                            "setp.ge.s32 %%p0, %%r0, 0; mov.u32 %%r1, pool; add.u32 %%r1, %%r1, %%r0;"
                                            "@%%p0 %s; st.global.u32 [%%mine], %%t;",
                                            access);
    g_auto(Error) error = {0};
    Snippet snippet = {".shared .align 16 .b8 pool[8192];", body, .blocks = BLOCKS};
    assert_succeeds(snippet_launch(&snippet, launch, &error), &error);
}

// Its words are the wavefronts, "load" or "store", the size, and the lanes' offsets.
static void check_line(const char *line, Launch launches[2][17])
{
    g_auto(GStrv) words = g_strsplit(line, " ", 0);
    assert_int_equal(g_strv_length(words), 3 + WARP_SIZE);
    bool loading = strcmp(words[1], "load") == 0;
    long size = strtol(words[2], NULL, 10);
    Launch *launch = &launches[loading][size];
    if (!launch->kernel) prepare(launch, loading, size);

    g_auto(Error) error = {0};
    Buffer *in = &launch->buffers[SNIPPET_IN];
    blob_release(in->contents);
    in->contents = blob_create(shape_bytes(&in->shape), &error);
    for (size_t lane = 0; lane < WARP_SIZE; lane++)
        ((int32_t *)in->contents->data)[lane] = (int32_t)strtol(words[3 + lane], NULL, 10);
    Trace trace;
    assert_succeeds(tracer_run(test_backend(), launch, &(TraceOptions){0}, &trace, &error), &error);
    SharedTraffic counted = loading ? trace.shared_loads : trace.shared_stores;
    if (counted.wavefronts != BLOCKS * strtoull(words[0], NULL, 10))
        fail_msg("%" G_GUINT64_FORMAT " wavefronts in %d blocks for %s", counted.wavefronts, BLOCKS, line);
    assert_int_equal(counted.requests, BLOCKS);
    assert_in_range(counted.ideal_wavefronts, BLOCKS, MIN(counted.wavefronts, BLOCKS * (uint64_t)MAX(size / 4, 1)));
    assert_int_equal((loading ? trace.shared_stores : trace.shared_loads).requests, 0);
    trace_release(&trace);
}

static void wavefronts_equal_a_gpus(void **state)
{
    (void)state;
    static Launch launches[2][17];
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents("tests/recorded/wavefronts.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", 0);
    assert_true(g_strv_length(lines) > 200);
    for (size_t i = 0; lines[i]; i++) check_line(lines[i], launches);
    for (size_t i = 0; i < 2; i++)
        for (size_t size = 0; size < COUNT_OF(launches[i]); size++) launch_release(&launches[i][size]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(wavefronts_equal_a_gpus)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
