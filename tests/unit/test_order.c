// Random programs of accesses, barriers and signals, against textbook vector clocks and a comparison of every pair.
#include <string.h>

#include "cuda/checks/finding.h"
#include "cuda/launch/element.h"
#include "cuda/ptx/module.h"
#include "tests/support/support.h"

// Each thread follows its own row of the plan. A kernel has only the kinds of order up to its level.
static const char SOURCE[] =
    "__device__ long long board[8];\n"
    "template <class T> __device__ __forceinline__ void use(char *at, int kind, int &sum) {\n"
    "    if (kind == 1) { T found = *(T *)at; sum += (int)found + (int)((long long)found >> 32); }\n"
    "    if (kind == 2) *(T *)at = (T)((blockIdx.x * blockDim.x + threadIdx.x + 1) * 0x0101010101010101ULL);\n"
    "}\n"
    "template <bool NARROW> __device__ __forceinline__ void access(char *at, int kind, int size, int &sum) {\n"
    "    if (NARROW && size == 1) use<char>(at, kind, sum);\n"
    "    if (NARROW && size == 2) use<short>(at, kind, sum);\n"
    "    if (size == 4) use<int>(at, kind, sum);\n"
    "    if (size == 8) use<long long>(at, kind, sum);\n"
    "    if (kind == 3) atomicAdd((int *)at, 1);\n"
    "}\n"
    "__device__ __forceinline__ void fence(int width) {\n"
    "    if (width == 1) __threadfence_block();\n"
    "    if (width == 2) __threadfence();\n"
    "}\n"
    "template <int LEVEL, bool NARROW>\n"
    "__device__ void follow(char *out, const int4 *plan, int *flags, int *sums, int steps) {\n"
    "    __shared__ long long tile[8];\n"
    "    int id = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;\n"
    "#pragma unroll 1\n"
    "    for (int step = 0; step < steps; step++) {\n"
    "        int4 todo = plan[id * steps + step];\n"
    "        if (todo.x >= 1 && todo.x <= 3) {\n"
    "            char *base = todo.w == 0 ? out : todo.w == 1 ? (char *)tile : (char *)board;\n"
    "            access<NARROW>(base + todo.y, todo.x, todo.z, sum);\n"
    "        }\n"
    "        if (LEVEL >= 1 && todo.x == 4) __syncthreads();\n"
    "        if (LEVEL >= 2 && todo.x == 5) __syncwarp(todo.y);\n"
    "        if (LEVEL >= 3 && todo.x == 6) asm volatile(\"barrier.sync %0, %1;\" :: \"r\"(todo.y), \"r\"(todo.z) : "
    "\"memory\");\n"
    "        if (LEVEL >= 3 && todo.x == 7) asm volatile(\"barrier.arrive %0, %1;\" :: \"r\"(todo.y), \"r\"(todo.z) : "
    "\"memory\");\n"
    "        if (LEVEL >= 4 && todo.x == 8) { fence(todo.z); atomicExch(&flags[todo.y], 1); }\n"
    "        if (LEVEL >= 4 && todo.x == 9) { while (!atomicAdd(&flags[todo.y], 0)) {} fence(todo.z); }\n"
    "    }\n"
    "    sums[id] = sum;\n"
    "}\n"
    "#define KERNEL(name, ...) __global__ void name(char *o, const int4 *p, int *f, int *s, int n) { \\\n"
    "    follow<__VA_ARGS__>(o, p, f, s, n); }\n"
    "#define LEVEL(n) KERNEL(wide##n, n, false) KERNEL(narrow##n, n, true)\n"
    "LEVEL(0) LEVEL(1) LEVEL(2) LEVEL(3) LEVEL(4)\n";

enum { IDLE, LOAD, STORE, ATOMIC, BLOCK_BARRIER, WARP_BARRIER, NAMED_WAIT, NAMED_ARRIVE, SIGNAL, AWAIT };
enum { IN_BUFFER, IN_SHARED, IN_VARIABLE, PLACES };
enum { NO_FENCE, BLOCK_FENCE, DEVICE_FENCE };
enum { OUT, PLAN, FLAGS, SUMS };
enum { LEVELS = 5, STEPS = 28, MOST_THREADS = 192, ACTORS = 4, BYTES = 64, TRIALS = 120 };

typedef struct {
    int32_t what, first, second, place;
} Todo;

typedef struct {
    uint32_t of[MOST_THREADS];
} VectorClock;

typedef struct {
    uint32_t thread, what, place, offset, size;
    VectorClock clock;
} Made;

// The plan is drawn step by step, and the clocks advance with it.
typedef struct {
    uint64_t seed;
    uint32_t level, block_threads, threads, fence, barriers_used;
    bool narrow;
    uint32_t actors[ACTORS];
    Todo plan[MOST_THREADS][STEPS];
    VectorClock clocks[MOST_THREADS];
    Made made[2 * STEPS];
    uint32_t made_count;
} Story;

static Module *module;
static Kernel *kernels[LEVELS][2];
static Error error;

static uint32_t draw(Story *story, uint32_t lowest, uint32_t highest)
{
    return random_between(&story->seed, lowest, highest);
}

static uint32_t draw_actor(Story *story)
{
    return story->actors[draw(story, 0, ACTORS - 1)];
}

static void clock_join(VectorClock *clock, const VectorClock *other)
{
    for (uint32_t i = 0; i < MOST_THREADS; i++) clock->of[i] = MAX(clock->of[i], other->of[i]);
}

// All who have something to do at this step hand over their clocks, and those who wait take them.
static void synchronise(Story *story, uint32_t step)
{
    VectorClock all = {0};
    for (uint32_t thread = 0; thread < story->threads; thread++)
        if (story->plan[thread][step].what != IDLE) clock_join(&all, &story->clocks[thread]);
    for (uint32_t thread = 0; thread < story->threads; thread++) {
        int32_t what = story->plan[thread][step].what;
        if (what != IDLE && what != NAMED_ARRIVE) clock_join(&story->clocks[thread], &all);
    }
}

static void plan_access(Story *story, uint32_t step, uint32_t place)
{
    uint32_t thread = draw_actor(story), what = draw(story, LOAD, ATOMIC);
    uint32_t size = what == ATOMIC ? 4 : 1U << draw(story, story->narrow ? 0 : 2, 3);
    uint32_t offset = draw(story, 0, (place == IN_BUFFER ? 24 : BYTES) / size - 1) * size;
    if (story->plan[thread][step].what != IDLE) return;
    story->plan[thread][step] = (Todo){(int32_t)what, (int32_t)offset, (int32_t)size, (int32_t)place};
    story->clocks[thread].of[thread]++;
    story->made[story->made_count++] = (Made){thread, what, place, offset, size, story->clocks[thread]};
}

static void plan_block_barrier(Story *story, uint32_t step)
{
    uint32_t first = draw_actor(story) / story->block_threads * story->block_threads;
    for (uint32_t i = 0; i < story->block_threads; i++) story->plan[first + i][step].what = BLOCK_BARRIER;
    synchronise(story, step);
}

static void plan_warp_barrier(Story *story, uint32_t step)
{
    uint32_t actor = draw_actor(story), own = actor % story->block_threads, lane = own % WARP_SIZE;
    uint32_t lanes = MIN(WARP_SIZE, story->block_threads - (own - lane));
    uint32_t mask = draw(story, 0, 2) ? (uint32_t)random_bits(&story->seed) | 1U << lane : UINT32_MAX;
    if (mask != UINT32_MAX) mask &= UINT32_MAX >> (WARP_SIZE - lanes);
    for (uint32_t i = 0; i < lanes; i++)
        if (mask >> i & 1) story->plan[actor - lane + i][step] = (Todo){WARP_BARRIER, (int32_t)mask, 0, 0};
    synchronise(story, step);
}

// Two warps, or one alone. Each barrier is used once, so who meets whom does not depend on timing.
static void plan_named_barrier(Story *story, uint32_t step)
{
    if (story->barriers_used == 15) return;
    uint32_t actor = draw_actor(story), first = actor - actor % story->block_threads;
    uint32_t waiter = (actor - first) / WARP_SIZE, other = draw(story, 0, story->block_threads - 1) / WARP_SIZE;
    Todo todo = {NAMED_WAIT, (int32_t)++story->barriers_used, waiter == other ? WARP_SIZE : 2 * WARP_SIZE, 0};
    int32_t other_does = (int32_t)draw(story, NAMED_WAIT, NAMED_ARRIVE);
    for (uint32_t i = 0; i < story->block_threads; i++) {
        todo.what = i / WARP_SIZE == waiter ? NAMED_WAIT : other_does;
        if (i / WARP_SIZE == waiter || i / WARP_SIZE == other) story->plan[first + i][step] = todo;
    }
    synchronise(story, step);
}

// Takes two steps. A block waits only for itself or an earlier one, as CUDA does not promise that a later one runs.
static void plan_signal(Story *story, uint32_t step)
{
    uint32_t one = draw_actor(story), other = draw_actor(story);
    bool one_block = one / story->block_threads == other / story->block_threads;
    uint32_t from = one_block ? one : MIN(one, other), to = one + other - from;
    story->plan[from][step] = (Todo){SIGNAL, (int32_t)step, (int32_t)story->fence, 0};
    story->plan[to][step + 1] = (Todo){AWAIT, (int32_t)step, (int32_t)story->fence, 0};
    if (story->fence == DEVICE_FENCE || (story->fence == BLOCK_FENCE && one_block))
        clock_join(&story->clocks[to], &story->clocks[from]);
}

static void tell_story(Story *story, uint32_t level, uint64_t seed)
{
    memset(story, 0, sizeof *story);
    story->seed = seed;
    story->level = level;
    story->narrow = draw(story, 0, 1);
    story->block_threads = draw(story, 0, 2) ? draw(story, 33, 96) : draw(story, 2, 32);
    story->threads = story->block_threads * (draw(story, 0, 2) ? 1 : 2);
    story->fence = draw(story, 0, 1) ? DEVICE_FENCE : draw(story, NO_FENCE, BLOCK_FENCE);
    for (uint32_t i = 0; i < ACTORS; i++) story->actors[i] = draw(story, 0, story->threads - 1);
    for (uint32_t step = 0; step + 1 < STEPS; step++) {
        uint32_t order = !level || draw(story, 0, 1) ? 0 : draw(story, 0, 1) ? level : draw(story, 1, level);
        uint32_t place = draw(story, IN_BUFFER, IN_VARIABLE);
        for (uint32_t count = order ? 0 : draw(story, 1, 2); count; count--) plan_access(story, step, place);
        if (order == 1) plan_block_barrier(story, step);
        if (order == 2) plan_warp_barrier(story, step);
        if (order == 3) plan_named_barrier(story, step);
        if (order == 4) plan_signal(story, step++);
    }
}

// A bit for each byte.
typedef struct {
    uint64_t raced[PLACES], contested[PLACES];
    uint32_t ordered_pairs;
} Truth;

static uint64_t bytes_of(const Made *made)
{
    return ((1ULL << made->size) - 1) << made->offset;
}

static Truth truth_of(const Story *story)
{
    Truth truth = {0};
    for (const Made *b = story->made; b < story->made + story->made_count; b++)
        for (const Made *a = story->made; a < b; a++) {
            bool one_block = a->thread / story->block_threads == b->thread / story->block_threads;
            uint64_t common =
                a->place == b->place && (a->place != IN_SHARED || one_block) ? bytes_of(a) & bytes_of(b) : 0;
            if (!common || a->thread == b->thread || (a->what == b->what && a->what != STORE)) continue;
            if (a->clock.of[a->thread] <= b->clock.of[a->thread])
                truth.ordered_pairs++;
            else
                (a->what == LOAD || b->what == LOAD ? truth.raced : truth.contested)[a->place] |= common;
        }
    return truth;
}

static Launch launch_of(const Story *story, ElementType type)
{
    static const char *const names[] = {"out", "plan", "flags", "sums"};
    Launch launch = {.kernel = kernel_retain(kernels[story->level][story->narrow]),
                     .grid = {story->threads / story->block_threads, 1, 1},
                     .block = {story->block_threads, 1, 1},
                     .buffer_count = COUNT_OF(names)};
    const uint32_t lengths[] = {BYTES / element_size(type), sizeof story->plan / 4, STEPS, story->threads};
    uint64_t arguments[COUNT_OF(names) + 1] = {[COUNT_OF(names)] = STEPS};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        Shape shape = shape_pitched(i == OUT ? type : ELEMENT_I32, LAYOUT_ROWS, lengths[i], 1, 1, 0);
        launch.buffers[i] = (Buffer){.name = names[i], .shape = shape, .window = FIRST_BUFFER_WINDOW + i};
        arguments[i] = window_address(FIRST_BUFFER_WINDOW + i);
    }
    launch.buffers[PLAN].contents = blob_copy_of(story->plan, sizeof story->plan, &error);
    memcpy(launch.arguments, arguments, sizeof arguments);
    return launch;
}

static bool has_error(const Trace *trace, FindingKind kind, const char *name)
{
    for (size_t i = 0; trace->findings && i < trace->findings->size / sizeof(Finding); i++) {
        const Finding *finding = (const Finding *)trace->findings->data + i;
        if (finding->kind == kind && finding->severity == SEVERITY_ERROR && (!name || !strcmp(finding->buffer, name)))
            return true;
    }
    return false;
}

static void check_marks(const Trace *trace, const Truth *truth, uint32_t size)
{
    uint32_t shift;
    Blob *owners = tracer_read_owners(test_backend(), OUT, &shift, &error);
    assert_succeeds(owners, &error);
    uint64_t raced = 0, contested = 0;
    for (uint32_t offset = 0; offset < BYTES; offset += size) {
        uint32_t word = ((const uint32_t *)owners->data)[offset >> shift];
        uint64_t bytes = ((1ULL << size) - 1) << offset;
        assert_int_equal((word & OWNER_RACED) != 0, (truth->raced[IN_BUFFER] & bytes) != 0);
        assert_int_equal(owner_is_contested(word), (truth->contested[IN_BUFFER] & bytes) != 0);
        raced += (word & OWNER_RACED) != 0;
        contested += owner_is_contested(word);
    }
    assert_int_equal(trace->buffers[OUT].marked[MARK_RACED].count, raced);
    assert_int_equal(trace->buffers[OUT].marked[MARK_CONTESTED].count, contested);
    blob_release(owners);
}

static void check_story(const Story *story, const Truth *truth, ElementType type)
{
    Launch launch = launch_of(story, type);
    Trace trace;
    assert_succeeds(tracer_run(test_backend(), &launch, &(TraceOptions){.with_trace_buffer = true}, &trace, &error),
                    &error);
    assert_true(trace_is_complete(&trace));
    check_marks(&trace, truth, element_size(type));
    const char *const names[PLACES] = {[IN_SHARED] = "tile", [IN_VARIABLE] = "board"};
    for (uint32_t place = IN_SHARED; place < PLACES; place++) {
        assert_int_equal(has_error(&trace, KIND_RACE, names[place]), truth->raced[place] != 0);
        assert_int_equal(has_error(&trace, KIND_CONTESTED, names[place]), truth->contested[place] != 0);
    }
    assert_false(has_error(&trace, KIND_BAD_SYNC, NULL));
    assert_int_equal(trace.buffers[FLAGS].marked[MARK_CONTESTED].count, 0);
    trace_release(&trace);
    launch_release(&launch);
}

static void random_programs_clash_where_vector_clocks_say(void **state)
{
    (void)state;
    static Story story;
    uint64_t seed = 1;
    for (uint32_t level = 0; level < LEVELS; level++) {
        uint32_t ordered_pairs = 0, racy_tiles = 0;
        for (uint32_t trial = 0; trial < TRIALS; trial++) {
            tell_story(&story, level, random_bits(&seed));
            Truth truth = truth_of(&story);
            check_story(&story, &truth, story.narrow && trial % 2 ? ELEMENT_U8 : ELEMENT_U32);
            ordered_pairs += truth.ordered_pairs;
            racy_tiles += truth.raced[IN_SHARED] != 0;
        }
        // The programs must fall on both sides.
        assert_true(level == 0 || ordered_pairs > TRIALS);
        assert_in_range(racy_tiles, TRIALS / 20, TRIALS - TRIALS / 20);
    }
}

int main(void)
{
    test_backend();
    Blob *source = blob_copy_of(SOURCE, strlen(SOURCE), &error);
    module = module_compile("stories.cu", source, &(CompileOptions){0}, &error);
    assert_succeeds(module, &error);
    for (uint32_t i = 0; i < 2 * LEVELS; i++) {
        char *name = g_strdup_printf("%s%u", i % 2 ? "narrow" : "wide", i / 2);
        kernels[i / 2][i % 2] = module_kernel(module, name, &error);
        assert_succeeds(kernels[i / 2][i % 2], &error);
        g_free(name);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_clash_where_vector_clocks_say)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    for (uint32_t i = 0; i < 2 * LEVELS; i++) kernel_release(kernels[i / 2][i % 2]);
    module_free(module);
    blob_release(source);
    return failed;
}
