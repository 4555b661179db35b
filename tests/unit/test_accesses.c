// Loads and stores in every space: what they move, what they cost, and what becomes of wild ones.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/snippet.h"

#define KEEP "st.global.u32 [%mine], %r0;"
#define VARIABLES                                                                                                      \
    ".shared .align 16 .b32 shared[32]; .extern .shared .align 16 .b32 dynamic[];"                                     \
    ".const .align 16 .b32 constant[32] = {7, 8, 9}; .global .align 16 .b32 global[32] = {4, 5, 6};"
#define LOCAL ".local .align 16 .b32 local[32];"

static const Offence *faults(const Outcome *outcome, uint32_t buffer)
{
    return outcome->trace.tally.buffers[buffer].faults;
}

static Blob *blob_of(const void *bytes, size_t size)
{
    g_auto(Error) error = {0};
    Blob *blob = blob_copy_of(bytes, size, &error);
    assert_succeeds(blob, &error);
    return blob;
}

static void narrow_and_vector_accesses_move_the_right_bits(void **state)
{
    (void)state;
    Blob *in = blob_of((uint32_t[]){0x80fe7f01, 0x89abcdef, 3, 4}, 16);
    const Outcome *run =
        RUN(.body = "ld.global.v4.s8 {%r0, %r1, %r2, %r3}, [%in]; st.global.v4.u32 [%out], {%r0, %r1, %r2, %r3};"
                    "ld.global.s16 %d0, [%in+6]; ld.global.u16 %d1, [%in+6]; st.global.v2.u64 [%out+16], {%d0, %d1};"
                    "ld.global.v4.u16 {%h0, %h1, _, %h3}, [%in]; st.global.v4.u8 [%out+32], {%h3, %h1, %h0, %h1};"
                    "st.global.u8 [%out+37], %d1; ld.global.v2.u64 {%d2, %d3}, [%in]; st.global.u64 [%out+40], %d3;"
                    "mov.b64 {%h0, %h1, %h2, %h3}, %d2; mov.b32 %r0, {%h3, %h0}; st.global.u32 [%out+48], %r0;",
            .threads = 1, .words = 13, .in = in);
    blob_release(in);
    const uint32_t expected[] = {1, 0x7f, -2U, -128U, 0xffff89ab, -1U, 0x89ab, 0, 0xfe01feab, 0xab00, 3, 4, 0x7f0189ab};
    assert_memory_equal(run->out, expected, sizeof expected);
}

static void generic_addresses_reach_every_space_within_one_warp(void **state)
{
    (void)state;
    const Outcome *run =
        RUN(VARIABLES,
            LOCAL "st.local.u32 [local+4], %t; st.shared.u32 [shared+4], 70; st.shared.u32 [dynamic+4], 71;"
                  "bar.sync 0; rem.u32 %r1, %t, 5; cvta.local.u64 %d0, local;"
                  "setp.eq.u32 %p0, %r1, 1; @%p0 cvta.shared.u64 %d0, shared;"
                  "setp.eq.u32 %p0, %r1, 2; @%p0 cvta.shared.u64 %d0, dynamic;"
                  "setp.eq.u32 %p0, %r1, 3; @%p0 cvta.const.u64 %d0, constant;"
                  "setp.eq.u32 %p0, %r1, 4; @%p0 cvta.global.u64 %d0, global; ld.u32 %r0, [%d0+4];"
                  "isspacep.shared %p0, %d0; @%p0 add.u32 %r0, %r0, 100;"
                  "isspacep.local %p0, %d0; @%p0 add.u32 %r0, %r0, 200;"
                  "isspacep.global %p0, %d0; @%p0 add.u32 %r0, %r0, 300;" KEEP,
            .shared_bytes = 8);
    assert_each_word(run, ((uint32_t[]){200 + id, 170, 171, 8, 305}[id % 5]));
    assert_int_equal(run->trace.tally.loads.requests, 0);
}

static void an_overrun_of_any_variable_is_dropped_and_blamed_on_no_buffer(void **state)
{
    (void)state;
    static const char *const spaces[][2] = {
        {"shared", "shared"}, {"shared", "dynamic"}, {"local", "local"}, {"const", "constant"}, {"global", "global"}};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        char body[512];
        const char *space = spaces[i][0];
        bool writable = strcmp(space, "const") != 0;
        (void)snprintf(body, sizeof body,
                       LOCAL "mov.u64 %%d0, %s; mad.wide.u32 %%d0, %%t, 4, %%d0; %s st.%s.u32 [%%d0+-8], 1;\n"
                             "ld.%s.u32 %%r0, [%%d0+-8]; st.global.u32 [%%mine], %%r0;",
                       spaces[i][1], writable ? "" : "//", space, space);
        const Outcome *run = RUN(VARIABLES, body, .threads = 40, .shared_bytes = 128);
        assert_offence(run, faults(run, NO_BUFFER)[FAULT_OOB_LOAD], 8, 0, "ld");
        assert_int_equal(faults(run, NO_BUFFER)[FAULT_OOB_STORE].threads, writable ? 8 : 0);
        assert_each_word(run, writable ? id >= 2 && id < 34 : id >= 2 && id < 5 ? id + 5 : 0);
    }
}

static void wild_and_forbidden_accesses_are_out_of_bounds(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "mov.u64 %d0, 0; st.u32 [%d0], 1;",
        "mov.u64 %d0, -4; st.global.u32 [%d0], 1;",
        "mul.wide.u32 %d0, %t, 0x9e3779b8; shl.b64 %d0, %d0, 27; st.u32 [%d0], 1;",
        "add.u64 %d0, %out, 0x30000000000; atom.add.u32 %r0, [%d0], 1;",
        "cvta.const.u64 %d0, constant; st.u32 [%d0], 1;",
        LOCAL "cvta.local.u64 %d0, local; atom.add.u32 %r0, [%d0], 1;",
        LOCAL "mov.u64 %d0, local; st.shared.u32 [%d0], 1;",
        "mov.u64 %d0, shared; st.global.u32 [%d0], 1;",
        "st.shared.u32 [%out], 1;",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        const Outcome *run = RUN(VARIABLES, .body = bodies[i]);
        assert_int_equal(faults(run, NO_BUFFER)[FAULT_OOB_STORE].threads, WARP_SIZE);
        assert_int_equal(run->trace.tally.storing_threads, 0);
        assert_int_equal(run->trace.tally.stores.requests, 0);
    }
}

static void a_dropped_access_gives_zero_and_counts_its_thread_once(void **state)
{
    (void)state;
    const Outcome *run = RUN(.body = "st.global.u32 [%mine+120], 5; st.global.u32 [%mine+120], 6;"
                                     "mov.u32 %r0, 9; atom.global.exch.b32 %r0, [%mine+-1024], 3;"
                                     "mov.u32 %r1, 9; ld.global.u32 %r1, [%out+2]; add.u32 %r0, %r0, %r1;"
                                     "setp.lt.u32 %p0, %t, 30; @%p0 " KEEP);
    assert_offence(run, faults(run, SNIPPET_OUT)[FAULT_OOB_STORE], 32, 0, "atom");
    assert_offence(run, faults(run, SNIPPET_OUT)[FAULT_MISALIGNED], 32, 0, "ld");
    assert_each_word(run, id < 30 ? 0 : 6);
    assert_int_equal(run->trace.tally.storing_threads, 32);
    assert_int_equal(run->trace.tally.stores.requests, 3);
}

enum { WARPS = 600, THREADS = WARPS * WARP_SIZE, BYTES = 8192, PITCH = 256, PADDING = 20, ABSENT = INT32_MIN };

static uint64_t count_distinct(const int32_t *offsets, int shift)
{
    uint64_t count = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        bool first = offsets[lane] != ABSENT;
        for (int earlier = 0; earlier < lane; earlier++) first &= offsets[earlier] >> shift != offsets[lane] >> shift;
        count += first;
    }
    return count;
}

// A few shapes recur at many places, in and out of bounds, as they do in real kernels.
static void random_request(int32_t *offsets, int32_t size, uint64_t *seed)
{
    uint64_t shape_seed = random_between(seed, 0, 11);
    uint32_t across = 1U << random_between(&shape_seed, 2, 5);
    uint32_t pitch = shape_seed % 2 ? PITCH / (uint32_t)size : random_between(&shape_seed, 0, 70);
    int32_t step = (int32_t)random_between(&shape_seed, 0, 3) - 1;
    int32_t start = (int32_t)random_between(seed, 0, BYTES / (uint32_t)size + 40) - 40;
    uint32_t kind = random_between(seed, 0, 7);
    for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
        int32_t jitter = kind == 0 || (kind == 1 && lane == 9) ? (int32_t)random_between(seed, 0, 50) : 0;
        offsets[lane] = size * (start + (int32_t)(lane % across) * step + (int32_t)(lane / across * pitch) + jitter);
        if (kind == 2 && lane % 3 == 0) offsets[lane] = ABSENT;
    }
}

static void sectors_and_faults_equal_a_plain_count(void **state)
{
    (void)state;
    static int32_t offsets[THREADS];
    uint64_t seed = 5;
    for (int32_t size = 1; size <= 16; size *= 2) {
        Traffic expected = {WARPS, 0, 0};
        uint64_t out_of_bounds = 0, in_padding = 0;
        bool written[BYTES / 4] = {0};
        for (int32_t *request = offsets; request < offsets + THREADS; request += WARP_SIZE) {
            random_request(request, size, &seed);
            expected.sectors += count_distinct(request, 5);
            expected.ideal_sectors += divide_up(count_distinct(request, 0) * (uint64_t)size, SECTOR_BYTES);
        }
        for (size_t i = 0; i < THREADS; i++) {
            bool inside = offsets[i] >= 0 && offsets[i] < BYTES;
            out_of_bounds += !inside && offsets[i] != ABSENT;
            in_padding += inside && offsets[i] % PITCH + size > PITCH - PADDING;
            for (int32_t k = 0; inside && k < size; k++) written[(offsets[i] + k) / 4] = true;
        }
        char body[512];
        (void)snprintf(
            body, sizeof body,
            "mad.wide.u32 %%d0, %%id, 4, %%in; ld.global.s32 %%d0, [%%d0]; setp.eq.s64 %%p0, %%d0, %d; @%%p0 ret;"
            "add.u64 %%d0, %%d0, %%out; mov.u64 %%d1, -1; st.global.%su%d [%%d0], %s;",
            ABSENT, size == 16 ? "v2." : "", 8 * MIN(size, 8), size == 16 ? "{%d1, %d1}" : "%d1");
        Blob *in = blob_of(offsets, sizeof offsets);
        const Outcome *run = RUN(.body = body, .blocks = WARPS / 2, .threads = 64, .words = BYTES / 4,
                                 .pitch = PITCH / 4, .padding = PADDING / 4, .in = in);
        blob_release(in);
        assert_memory_equal(&run->trace.tally.stores, &expected, sizeof expected);
        assert_int_equal(faults(run, SNIPPET_OUT)[FAULT_OOB_STORE].threads, out_of_bounds);
        assert_int_equal(faults(run, SNIPPET_OUT)[FAULT_PADDING_STORE].threads, in_padding);
        for (size_t i = 0; i < COUNT_OF(written); i++) assert_int_equal(run->out[i] != 0, written[i]);
    }
}

static void a_wide_access_is_sound_whatever_precedes_its_variable(void **state)
{
    (void)state;
    const Outcome *run = RUN(".shared .b8 odd[3], tile[512]; .const .b8 flag[1], table[16] = {0, 0, 0, 0, 7};",
                             .body = ".local .b8 small[5], own[16]; st.shared.u8 [odd], 1;"
                                     "mov.u32 %r4, table; ld.const.v4.u32 {%r0, %r1, %r2, %r3}, [%r4];"
                                     "mov.u32 %r4, tile; mad.lo.u32 %r4, %t, 16, %r4;"
                                     "st.shared.v4.u32 [%r4], {%t, %r1, %t, %t}; ld.shared.u64 %d0, [%r4];"
                                     "st.local.u64 [own+8], %d0; ld.local.v2.u32 {%r0, %r1}, [own+8];"
                                     "add.u32 %r0, %r0, %r1;" KEEP);
    assert_each_word(run, id + 7);
}

static void a_global_load_can_read_constants(void **state)
{
    (void)state;
    const Outcome *run = RUN(VARIABLES ".const .u64 chosen = generic(constant);",
                             .body = "ld.const.u64 %d0, [chosen]; cvta.to.global.u64 %d0, %d0;"
                                     "mad.wide.u32 %d0, %t, 4, %d0; ld.global.nc.u32 %r0, [%d0];" KEEP);
    assert_each_word(run, id < 3 ? id + 7 : 0);
    assert_int_equal(faults(run, NO_BUFFER)[FAULT_OOB_LOAD].threads, 0);
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(narrow_and_vector_accesses_move_the_right_bits),
        cmocka_unit_test(generic_addresses_reach_every_space_within_one_warp),
        cmocka_unit_test(a_global_load_can_read_constants),
        cmocka_unit_test(an_overrun_of_any_variable_is_dropped_and_blamed_on_no_buffer),
        cmocka_unit_test(wild_and_forbidden_accesses_are_out_of_bounds),
        cmocka_unit_test(a_dropped_access_gives_zero_and_counts_its_thread_once),
        cmocka_unit_test(a_wide_access_is_sound_whatever_precedes_its_variable),
        cmocka_unit_test(sectors_and_faults_equal_a_plain_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
