// Random programs with tangled branches must give each thread what running it alone gives. This guards divergence and
// reconvergence, and everything that the executor does to registers: folding, renaming and sharing slots.
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/snippet.h"

// The first registers are written many times, and each of the others by just the step of its number.
enum { STEPS = 48, COMMON = 5, REGISTERS = COMMON + STEPS, THREADS = 80, TABLE_WORDS = 256, FUEL = 6 };

typedef enum { SET, COPY, ADD, XOR, MULTIPLY, SELECT, POINT, ADVANCE, LOAD, BRANCH, LEAVE, ACTION_COUNT } Action;

typedef struct {
    Action action;
    uint32_t result, a, b; // registers; each has a pointer of the same number beside it
    uint32_t number;       // a constant, or a branch's target
    bool guarded;          // by a bit of b
} Step;

typedef struct {
    Step steps[STEPS];
} Program;

static uint32_t random_source(const Program *program, uint32_t count, bool pointer, uint64_t *seed)
{
    for (uint32_t tries = 0; tries < 6 && count > 0; tries++) {
        const Step *earlier = &program->steps[count - 1 - random_between(seed, 0, MIN(count - 1, 8))];
        if (earlier->action < BRANCH && pointer == (earlier->action == POINT || earlier->action == ADVANCE))
            return earlier->result;
    }
    return random_between(seed, 0, COMMON - 1);
}

static Program random_program(uint64_t *seed)
{
    Program program;
    for (uint32_t i = 0; i < STEPS; i++) {
        Action action = (Action)random_between(seed, 0, ACTION_COUNT - 1);
        if (action == LEAVE && random_between(seed, 0, 3)) action = BRANCH;
        Step *step = &program.steps[i];
        *step = (Step){.action = action, .guarded = action >= BRANCH || random_between(seed, 0, 7) == 0};
        step->result = random_between(seed, 0, 1) ? COMMON + i : random_between(seed, 0, COMMON - 1);
        step->a = random_source(&program, i, action == ADVANCE || action == LOAD, seed);
        step->b = random_source(&program, random_between(seed, 0, 1) * i, false, seed);
        step->number = random_between(seed, 0, action == BRANCH ? MIN(i + 10, STEPS) : 3);
    }
    return program;
}

static void write_step(GString *text, const Step *step, uint32_t index)
{
    static const char *const names[] = {[ADD] = "add.u32", [XOR] = "xor.b32", [MULTIPLY] = "mul.lo.u32"};
    uint32_t d = step->result, a = step->a, b = step->b, n = step->number;
    const char *guard = step->guarded ? "@%p0 " : "";
#define PUT(...) g_string_append_printf(text, __VA_ARGS__)
    PUT("L%u: and.b32 %%r0, v%u, %u; setp.ne.u32 %%p0, %%r0, 0; ", index, b, 1U << index % 4);
    if (step->action == BRANCH && n <= index)
        PUT("add.u32 %%r9, %%r9, 1; setp.le.and.u32 %%p0, %%r9, %d, %%p0; ", FUEL);
    switch (step->action) {
    case SET: PUT("%smov.u32 v%u, %u;\n", guard, d, n); break;
    case COPY: PUT("%smov.u32 v%u, v%u;\n", guard, d, a); break;
    case SELECT: PUT("%sselp.b32 v%u, v%u, %%id, %%p0;\n", guard, d, a); break;
    case POINT: PUT("and.b32 %%r1, v%u, 31; %smad.wide.u32 a%u, %%r1, 4, %%in;\n", a, guard, d); break;
    case ADVANCE: PUT("%sadd.s64 a%u, a%u, %u;\n", guard, d, a, 4 * n); break;
    case LOAD: PUT("%sld.global.u32 v%u, [a%u+4];\n", guard, d, a); break;
    case BRANCH: PUT("%sbra L%u;\n", guard, n); break;
    case LEAVE: PUT("%sret;\n", guard); break;
    default: PUT("%s%s v%u, v%u, v%u;\n", guard, names[step->action], d, a, b);
    }
}

static void write_program(GString *text, const Program *program)
{
    PUT(".reg .b32 v<%d>; .reg .b64 a<%d>; mov.u32 %%r9, 0;\n", REGISTERS, REGISTERS);
    for (uint32_t i = 0; i < COMMON; i++) PUT("mad.lo.u32 v%u, %%id, %u, %u; mov.u64 a%u, %%in;\n", i, 2 * i + 1, i, i);
    for (uint32_t i = 0; i < STEPS; i++) write_step(text, &program->steps[i], i);
    PUT("L%d: mad.wide.u32 %%d0, %%id, %d, %%out;\n", STEPS, 4 * REGISTERS);
    // Only some, so that the others' lives end earlier and their slots are used again.
    for (uint32_t i = 0; i < REGISTERS; i += i < COMMON ? 1 : 5) PUT("st.global.u32 [%%d0+%u], v%u;\n", 4 * i, i);
}

// A value is unknown if it comes from a register that was never written.
typedef struct {
    uint32_t bits;
    bool known;
} Cell;

static uint32_t table_word(uint32_t index)
{
    return index * 2654435761U >> 7;
}

static Cell evaluate(const Step *step, Cell a, Cell b, bool bit, uint32_t id)
{
    switch (step->action) {
    case SET: return (Cell){step->number, true};
    case COPY: return a;
    case ADD: return (Cell){a.bits + b.bits, a.known && b.known};
    case XOR: return (Cell){a.bits ^ b.bits, a.known && b.known};
    case MULTIPLY: return (Cell){a.bits * b.bits, a.known && b.known};
    case SELECT: return (Cell){bit ? a.bits : id, a.known && b.known};
    case POINT: return (Cell){a.bits & 31, a.known};
    case ADVANCE: return (Cell){a.bits + step->number, a.known};
    default: return (Cell){a.bits + 1 < TABLE_WORDS ? table_word(a.bits + 1) : 0, a.known};
    }
}

// False where the thread's way depends on an unknown value.
static bool run_alone(const Program *program, uint32_t id, Cell values[REGISTERS])
{
    Cell pointers[REGISTERS] = {0};
    for (uint32_t i = 0; i < REGISTERS; i++) values[i] = (Cell){id * (2 * i + 1) + i, pointers[i].known = i < COMMON};
    for (uint32_t next = 0, turns = 0; next < STEPS;) {
        uint32_t index = next++;
        const Step *step = &program->steps[index];
        bool bit = values[step->b].bits >> index % 4 & 1;
        if (step->guarded && !values[step->b].known) return false;
        if (step->action == BRANCH && step->number <= index) bit &= ++turns <= FUEL;
        if (step->guarded && !bit) continue;
        if (step->action == LEAVE) {
            for (uint32_t i = 0; i < REGISTERS; i++) values[i] = (Cell){0, true};
            break;
        }
        Cell a = (step->action == ADVANCE || step->action == LOAD ? pointers : values)[step->a];
        Cell *results = step->action == POINT || step->action == ADVANCE ? pointers : values;
        if (step->action == BRANCH)
            next = step->number;
        else
            results[step->result] = evaluate(step, a, values[step->b], bit, id);
    }
    return true;
}

// Returns how many values could be compared.
static uint32_t check_program(const Program *program, Blob *table)
{
    g_autoptr(GString) text = g_string_new(NULL);
    write_program(text, program);
    const uint32_t *out = RUN(.body = text->str, .threads = THREADS, .words = THREADS * REGISTERS, .in = table)->out;
    uint32_t compared = 0;
    for (uint32_t id = 0; id < THREADS; id++, out += REGISTERS) {
        Cell values[REGISTERS];
        if (!run_alone(program, id, values)) continue;
        for (uint32_t i = 0; i < REGISTERS; i += i < COMMON ? 1 : 5) {
            if (values[i].known && out[i] != values[i].bits)
                fail_msg("thread %u has %u in v%u, and should have %u:\n%s", id, out[i], i, values[i].bits, text->str);
            compared += values[i].known && values[i].bits;
        }
    }
    return compared;
}

static void threads_compute_what_they_would_alone(void **state)
{
    (void)state;
    g_auto(Error) error = {0};
    Blob *table = blob_create(sizeof(uint32_t) * TABLE_WORDS, &error);
    assert_succeeds(table, &error);
    for (uint32_t i = 0; i < TABLE_WORDS; i++) ((uint32_t *)table->data)[i] = table_word(i);
    uint32_t programs = tracer_uses_gpu(test_backend()) ? 20 : 3000, compared = 0;
    for (uint64_t seed = 1, i = 0; i < programs; i++) {
        Program program = random_program(&seed);
        compared += check_program(&program, table);
    }
    blob_release(table);
    assert_true(compared > programs * THREADS);
}

static void *cancel_soon(void *flag)
{
    g_usleep(G_USEC_PER_SEC / 10);
    *(atomic_bool *)flag = true;
    return NULL;
}

// The first run loads the kernel, so that the cancel finds it running. The last shows that nothing is left of that.
static void an_endless_launch_can_be_cancelled(void **state)
{
    (void)state;
    Launch launch;
    Trace trace = {0};
    g_auto(Error) error = {0};
    assert_succeeds(snippet_launch(&(Snippet){.body = "again: bra again;", .blocks = 9}, &launch, &error), &error);
    for (int run = 0; run < 3; run++) {
        bool is_endless = run == 1;
        atomic_bool cancel = false;
        launch.step_limit = is_endless ? UINT64_MAX / 2 : 1000;
        GThread *canceller = is_endless ? g_thread_new(NULL, cancel_soon, &cancel) : NULL;
        assert_int_equal(tracer_run(test_backend(), &launch, &(TraceOptions){.cancel = &cancel}, &trace, &error),
                         !is_endless);
        assert_int_equal(trace.tally.stops[STOP_RUNAWAY].threads, !is_endless);
        if (canceller) g_thread_join(canceller);
        trace_release(&trace);
    }
    launch_release(&launch);
}

int main(void)
{
    test_backend();
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_compute_what_they_would_alone),
                                       cmocka_unit_test(an_endless_launch_can_be_cancelled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
