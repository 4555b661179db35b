#include "cuda/infer/shape_hints.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/checks/detail.h"

enum { WATCHED_REQUESTS = 12, WATCHED_STEPS = 1 << 17 };

static void add_number(Numbers *numbers, ClueNumber number)
{
    if (!number.value || number.value > LIMIT_BUFFER_BYTES || numbers->count == MOST_NUMBERS) return;
    for (size_t i = 0; !number.argument && i < numbers->count; i++)
        if (numbers->items[i].value == number.value && !numbers->items[i].argument) return;
    numbers->items[numbers->count++] = number;
}

static bool is_integer(PtxType type)
{
    return type >= TYPE_B8 && type <= TYPE_S64;
}

// A struct is read as ints. Its floats and the low halves of its pointers are too large or too small to mislead.
static void add_argument(const Launch *launch, const Parameter *parameter, bool in_full, Numbers *numbers)
{
    if (parameter->pointer || (parameter->scalar != TYPE_NONE && !is_integer(parameter->scalar))) return;
    uint32_t size = parameter->scalar == TYPE_NONE ? sizeof(int32_t) : ptx_types[parameter->scalar].size;
    Meaning meaning = in_full && parameter->size == size ? name_meaning(parameter->name) : MEANS_NOTHING;
    for (uint32_t offset = 0; offset + size <= parameter->size && numbers->count < MOST_NUMBERS / 2; offset += size) {
        uint64_t value = 0;
        memcpy(&value, launch->arguments + parameter->offset + offset, size);
        if (size == sizeof value || value <= LIMIT_SIDE) add_number(numbers, (ClueNumber){value, meaning, true});
    }
}

// `x < 257` may have become `x > 256`, and `y * 512` a shift.
static void add_constants(const Instruction *instruction, Numbers *numbers)
{
    if (instruction->role != ROLE_COMPUTE || instruction->operand_count < 3) return;
    const Operand *operand = &instruction->operands[2];
    if (operand->kind != OPERAND_IMMEDIATE || operand->type != TYPE_S64) return;
    uint64_t value = operand->bits;
    if (instruction_has(instruction, "setp"))
        value += instruction_has(instruction, "gt") || instruction_has(instruction, "le");
    else if (instruction_has(instruction, "shl"))
        value = 1ULL << value % 64;
    else if (!instruction_has(instruction, "lo"))
        return;
    add_number(numbers, (ClueNumber){value, MEANS_NOTHING, false});
}

void numbers_collect(const Launch *launch, bool in_full, Numbers *numbers)
{
    const Kernel *kernel = launch->kernel;
    numbers->count = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        add_argument(launch, &kernel->parameters[i], in_full, numbers);
    for (uint32_t i = 0; in_full && i < kernel->instruction_count; i++)
        add_constants(&kernel->instructions[i], numbers);
}

static bool divides_a_buffer(const Launch *launch, const Outline *outlines, uint64_t value)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        uint64_t bytes = outlines[i].rows.pitch ? outlines[i].rows.width : outlines[i].size;
        for (uint64_t element = 1; element <= MIN(bytes, sizeof(double)); element *= 2)
            if (bytes / element % value == 0) return true;
    }
    return false;
}

void shape_hints_of_arguments(const Launch *launch, const Outline *outlines, Numbers *numbers)
{
    numbers->count = 0;
    for (uint32_t i = 0; i < launch->kernel->parameter_count; i++)
        add_argument(launch, &launch->kernel->parameters[i], true, numbers);
    size_t kept = 0;
    for (size_t i = 0; i < numbers->count; i++) {
        Meaning meaning = numbers->items[i].meaning;
        if (meaning == MEANS_WIDTH || meaning == MEANS_HEIGHT || meaning == MEANS_CHANNELS ||
            divides_a_buffer(launch, outlines, numbers->items[i].value))
            numbers->items[kept++] = numbers->items[i];
    }
    numbers->count = kept;
}

void shape_hints_add_constants(const Kernel *kernel, Numbers *numbers)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++) add_constants(&kernel->instructions[i], numbers);
}

static void add_step(Habits *habits, const Access *from, const Access *to, StepKind kind)
{
    uint64_t bytes = MAX(from->address, to->address) - MIN(from->address, to->address);
    size_t alike = 0;
    for (size_t i = 0; i < habits->step_count; i++) {
        if (habits->steps[i].kind != kind) continue;
        if (habits->steps[i].bytes == bytes) return;
        alike++;
    }
    if (!bytes || alike == MOST_STEPS / 3) return;
    habits->steps[habits->step_count].bytes = bytes;
    habits->steps[habits->step_count++].kind = kind;
}

// The first access that `thread` makes with the same instruction as `like`, or NULL.
static const Access *counterpart(const Details *details, const Access *like, uint64_t thread)
{
    const Access *low = like, *end = details->accesses.items + details->accesses.count;
    for (const Access *high = end; low < high;) {
        const Access *middle = low + (high - low) / 2;
        if (middle->thread < thread)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && low->thread == thread; low++)
        if (low->instruction == like->instruction && window_of(low->address) == window_of(like->address)) return low;
    return NULL;
}

static void compare_with_neighbours(const Launch *launch, const Details *details, const Access *access, Habits *habits)
{
    Dim3 block = launch->block, at = launch_place(launch, access->thread).thread;
    const struct {
        uint64_t distance;
        StepKind kind;
        bool exists;
    } neighbours[] = {
        {1, STEP_ALONG_X, at.x + 1 < block.x},
        {block.x, STEP_ALONG_Y, at.y + 1 < block.y},
        {dim3_volume(block), STEP_IN_LOOP_OR_GRID, true},
        {dim3_volume(block) * launch->grid.x, STEP_ALONG_Y, block.y == 1 && launch->grid.y > 1},
    };
    for (size_t i = 0; i < COUNT_OF(neighbours); i++) {
        const Access *other =
            neighbours[i].exists ? counterpart(details, access, access->thread + neighbours[i].distance) : NULL;
        if (other) add_step(habits, access, other, neighbours[i].kind);
    }
}

static void note_item(Habits *habits, const Instruction *instruction)
{
    bool stored = instruction->role != ROLE_LOAD;
    bool narrower = ptx_types[instruction->type].size < ptx_types[habits->item].size;
    if (habits->item != TYPE_NONE && stored <= habits->stored && (stored < habits->stored || !narrower)) return;
    habits->item = instruction->type;
    habits->stored = stored;
}

static void study(const Launch *launch, const Details *details, Habits *habits)
{
    const Access *latest[LIMIT_BUFFERS] = {0};
    for (size_t i = 0; i < details->accesses.count; i++) {
        const Access *access = &details->accesses.items[i];
        uint32_t buffer = launch_buffer_at(launch, access->address);
        if (buffer == NO_BUFFER) continue;
        note_item(&habits[buffer], &launch->kernel->instructions[access->instruction]);
        if (latest[buffer] && latest[buffer]->thread == access->thread)
            add_step(&habits[buffer], latest[buffer], access, STEP_IN_LOOP_OR_GRID);
        else
            compare_with_neighbours(launch, details, access, &habits[buffer]);
        latest[buffer] = access;
    }
}

bool habits_observe(const Record *record, const atomic_bool *cancel, Habits habits[LIMIT_BUFFERS], Error *error)
{
    Launch glimpse = record->launch;    // borrows its references
    glimpse.step_limit = WATCHED_STEPS; // or a block that loops over everything would be run whole
    const Launch *launch = &glimpse;
    uint32_t blocks[3] = {0, 1, launch->grid.x};
    size_t count = launch->grid.x > 1 && launch->grid.y > 1 ? 3 : MIN(dim3_volume(launch->grid), 2);
    for (int writes_only = 0; writes_only < 2; writes_only++) { // stores may come only after a long run of loads
        AccessQuery query = {blocks, count, .writes_only = writes_only, .requests_per_warp = WATCHED_REQUESTS,
                             .cancel = cancel};
        Details details;
        if (!details_collect(launch, &record->trace, &query, &details, error)) return false;
        study(launch, &details, habits);
        details_release(&details);
    }
    bool trusted = !record_is_faulty(record);
    for (uint32_t i = 0; i < launch->buffer_count; i++) habits[i].trusted = trusted;
    return true;
}
