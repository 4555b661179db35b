// What only the CPU executor promises: its whitelist, its order of execution, and that runs repeat.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/snippet.h"
#include "tests/support/spellings.h"

#define KEEP "st.global.u32 [%mine], %r0;"

static void what_cannot_be_run_is_refused_by_instruction_and_line(void **state)
{
    (void)state;
    static const char *const statements[] = {
        "frobnicate.u32 %r0, %r1;",
        "add.sat.u32 %r0, %r1, %r2;",
        "add.rn.rn.f32 %r0, %r1, %r2;",
        "add.u32.u32 %r0, %r1, %r2;",
        "mul.u32 %r0, %r1, %r2;",
        "cvt.f32.s32 %r0, %r1;",
        "ld.global.mystery.u32 %r0, [%in];",
        "ld.volatile.global.cg.u32 %r0, [%in];",
        "ld.global.nc.cv.u32 %r0, [%in];",
        "ld.shared.nc.u32 %r0, [%r1];",
        "st.global.wt.L1::evict_last.u32 [%out], %r0;",
        "atom.global.add.s64 %d0, [%in], 1;",
        "add.u32 %r0, %r1;",
        "add.u32 %r0, %r1, %r2, %r3;",
        "add.u32 %r0, %r1, %d2;",
        "add.u32 5, %r1, %r2;",
        "add.u32 %tid.x, %r1, %r2;",
        "add.u32 %r0, %r1, 1.5;",
        "add.u32 %r0, %r1, %p0;",
        "add.u32 %r0, {%r1, %r2}, %r3;",
        "add.u32 %r0|%p0, %r1, %r2;",
        "selp.u32 %r0, %r1, %r2, %r3;",
        "lop3.b32 %r0, %r1, %r2, %r3, %r4;",
        "mov.b64 %d0, {%r0, %r1, %r2};",
        "ld.global.v4.u32 {%r0, %r1}, [%in];",
        "ld.global.u64 %r0, [%in];",
        "shfl.sync.up.b32 %r0, %r1, 1, 0;",
    };
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        Launch launch;
        g_auto(Error) error = {0};
        if (snippet_launch(&(Snippet){.body = statements[i]}, &launch, &error) &&
            kernel_runnable(launch.kernel, &error))
            fail_msg("accepted: %s", statements[i]);
        launch_release(&launch);
        char spelling[64];
        (void)snprintf(spelling, sizeof spelling, "%.*s", (int)strcspn(statements[i], " "), statements[i]);
        if (!strstr(error.text, "snippet.ptx:12") || !strstr(error.text, spelling)) fail_msg("%s", error.text);
    }
}

// Under the sanitizers, this shows that whatever passes the whitelist can be run.
static void any_operands_are_refused_or_run(void **state)
{
    (void)state;
    static const char *const operands[] = {
        "%r0", "%r1", "%r2",        "%t", "%d0",     "%in",     "%h0",        "%h1",      "%p0",    "!%p1",  "-1",
        "0",   "1.5", "0f7fc00000", "_",  "%r0|%p0", "%p0|%p1", "{%r0, %r1}", "{%h0, _}", "[%out]", "%tid.x"};
    Spellings spellings = list_spellings();
    uint32_t accepted = 0;
    for (uint64_t seed = 3, i = 0; i < 30000; i++) {
        const Spelled *spelled = &spellings.items[random_between(&seed, 0, (uint32_t)spellings.count - 1)];
        GString *text = g_string_new(spelled->text);
        size_t count = strlen(form_sources(spelled->form)) + 1 + spelled_has(spelled, "atom");
        for (size_t k = 0; k < count; k++)
            g_string_append_printf(text, "%s %s", k ? "," : "",
                                   operands[random_between(&seed, 0, COUNT_OF(operands) - 1)]);
        g_string_append(text, ";" KEEP);
        char *body = g_string_free(text, FALSE);
        g_auto(Error) error = {0};
        bool ran = snippet_try(&(Snippet){.body = body}, &error);
        if (!ran && !strstr(error.text, "snippet.ptx:12")) fail_msg("%s: %s", body, error.text);
        accepted += ran;
        g_free(body);
    }
    g_free(spellings.items);
    assert_in_range(accepted, 300, 10000);
}

// Many values that live across many branches: past a point, the executor stops working out where.
static void a_huge_kernel_runs(void **state)
{
    (void)state;
    enum { VALUES = 9000 };
    char *body;
    size_t size;
    FILE *text = open_memstream(&body, &size);
    assert_non_null(text);
    (void)fprintf(text, ".reg .b32 v<%d>; setp.lt.u32 %%p0, %%t, 7; mov.u32 %%r0, 0;", VALUES);
    for (int i = 0; i < VALUES; i++) (void)fprintf(text, "add.u32 v%d, %%t, %d;", i, i);
    for (int i = 0; i < VALUES; i++) (void)fprintf(text, "@%%p0 add.u32 %%r0, %%r0, v%d;", i);
    (void)fputs(KEEP, text);
    assert_int_equal(fclose(text), 0);
    const Outcome *run = RUN(.body = body);
    free(body);
    assert_each_word(run, id < 7 ? id * VALUES + VALUES * (VALUES - 1) / 2 : 0);
}

static void lanes_that_left_a_loop_wait_for_the_others(void **state)
{
    (void)state;
    const Outcome *run = RUN(.body = "mov.u32 %r1, 0; again: st.global.u32 [%mine], %r1; add.u32 %r1, %r1, 1;"
                                     "mul.lo.u32 %r2, %t, 10; setp.le.u32 %p0, %r1, %r2; @%p0 bra again;"
                                     "activemask.b32 %r0;" KEEP);
    assert_each_word(run, UINT32_MAX);
    assert_int_equal(run->trace.tally.stores.requests, 311 + 1);
}

static void a_guard_leaves_lanes_out_of_the_active_mask(void **state)
{
    (void)state;
    const Outcome *run = RUN(.body = "mov.u32 %r0, 0; setp.lt.u32 %p0, %t, 12; @%p0 activemask.b32 %r0;" KEEP);
    assert_each_word(run, id < 12 ? 0xfff : 0);
}

static void registers_and_memory_start_at_zero_in_every_block(void **state)
{
    (void)state;
    const Outcome *run = RUN(".shared .b32 cell;",
                             ".local .b32 own[8]; and.b32 %r3, %id, 7; mov.u32 %r4, own; mad.lo.u32 %r4, %r3, 4, %r4;"
                             "ld.shared.u32 %r1, [cell]; ld.local.u32 %r2, [%r4+-4];"
                             "add.u32 %r0, %r0, %r1; add.u32 %r0, %r0, %r2; add.u32 %r0, %r0, 1;"
                             "st.shared.u32 [cell], 5; st.local.u32 [%r4+-4], 7;" KEEP,
                             .blocks = 40);
    assert_each_word(run, 1);
}

static void the_lowest_block_that_runs_away_is_the_culprit(void **state)
{
    (void)state;
    const Outcome *run = RUN(.body = "setp.ge.u32 %p0, %id, 6000; again: @%p0 bra again;", .blocks = 100000,
                             .threads = 64, .words = 1, .step_limit = 1000000);
    assert_offence(run, run->trace.tally.stops[STOP_RUNAWAY], 1, 6000, "bra");
}

// By the clock, the second block could reach the limit many times over while the first does its work.
static void waiting_for_a_slow_block_is_no_runaway(void **state)
{
    (void)state;
    const Outcome *run =
        RUN(.body = "setp.eq.u32 %p0, %id, 0; mov.u32 %r0, 0; @%p0 bra work;"
                    "wait: ld.acquire.gpu.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait; bra done;"
                    "work: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 5000000; @%p0 bra work;"
                    "done: st.release.gpu.u32 [%mine], %r0;",
            .blocks = 2, .threads = 1, .step_limit = 20000000);
    assert_true(trace_is_complete(&run->trace));
    assert_each_word(run, 5000000);
    run = RUN(.body = "wait: ld.acquire.gpu.u32 %r0, [%out]; setp.eq.u32 %p0, %r0, 0; @%p0 bra wait;", .blocks = 9,
              .step_limit = 2000000);
    assert_offence(run, run->trace.tally.stops[STOP_RUNAWAY], 1, 0, "bra");
}

static void three_way_extremes_skip_a_nan(void **state)
{
    (void)state;
    const Outcome *run = RUN(.body = "cvt.rn.f32.u32 %r1, %t; max.abs.f32 %r0, %r1, 0f7fffffff, -9.0;"
                                     "cvt.rzi.u32.f32 %r0, %r0;" KEEP,
                             .target = 100);
    assert_each_word(run, MAX(id, 9));
}

int main(void)
{
    setenv("GRIDLENS_TEST_BACKEND", "cpu", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_cannot_be_run_is_refused_by_instruction_and_line),
        cmocka_unit_test(any_operands_are_refused_or_run),
        cmocka_unit_test(a_huge_kernel_runs),
        cmocka_unit_test(lanes_that_left_a_loop_wait_for_the_others),
        cmocka_unit_test(a_guard_leaves_lanes_out_of_the_active_mask),
        cmocka_unit_test(registers_and_memory_start_at_zero_in_every_block),
        cmocka_unit_test(the_lowest_block_that_runs_away_is_the_culprit),
        cmocka_unit_test(waiting_for_a_slow_block_is_no_runaway),
        cmocka_unit_test(three_way_extremes_skip_a_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
