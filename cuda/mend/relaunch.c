#include "cuda/mend/relaunch.h"

#include "cuda/analyse/size_condition.h"
#include "cuda/infer/atoms.h"
#include "cuda/launch/element.h"
#include "cuda/launch/pointer_fields.h"

bool host_launches_differ(const HostLaunch *a, const HostLaunch *b)
{
    return memcmp(a->grid, b->grid, sizeof a->grid) != 0 || memcmp(a->block, b->block, sizeof a->block) != 0;
}

static const Formula *value_in_launch(const Formula *part, const void *context)
{
    const Launch *launch = context;
    for (uint32_t axis = 0; axis < 3; axis++)
        if (part == block_side(axis)) return formula_integer(dim3_side(launch->block, axis));
    if (part->kind != FORMULA_FIELD) return part;
    const Parameter *field = &launch->kernel->fields[part->field];
    if (field->pointer || field->size > sizeof(int64_t) || type_is_float(field->scalar)) return NULL;
    return formula_integer((int64_t)launch_field_bits(launch, field));
}

static bool evaluate_sides(const Formula *const formulas[3], const Launch *launch, Dim3 *size)
{
    uint32_t sides[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        g_auto(Error) ignored = {0};
        Number side;
        if (!formula_evaluate(formula_rewrite(formulas[axis], value_in_launch, launch), NULL, &side, &ignored) ||
            !(side.real >= 1 && side.real <= INT32_MAX))
            return false;
        sides[axis] = (uint32_t)side.real;
    }
    *size = (Dim3){sides[0], sides[1], sides[2]};
    return true;
}

static bool follow_host(Launch *launch, const HostLaunch *before, const HostLaunch *after)
{
    Dim3 old;
    if (!evaluate_sides(before->grid, launch, &old) || !size_equals(old, launch->grid)) return false;
    if (memcmp(before->block, after->block, sizeof before->block) != 0 &&
        (!evaluate_sides(before->block, launch, &old) || !size_equals(old, launch->block) ||
         !evaluate_sides(after->block, launch, &launch->block)))
        return false;
    return evaluate_sides(after->grid, launch, &launch->grid);
}

// Contents go by index into the kernel's variables, and an edit may add one.
static void renumber_variables(Launch *launch, const Kernel *kernel)
{
    for (VariableContents *given = launch->variables; given < launch->variables + launch->variable_count; given++) {
        uint64_t address = launch->kernel->variables[given->variable].address;
        const char *name = launch->kernel->variables[given->variable].name;
        for (uint32_t i = 0; i < kernel->variable_count; i++) {
            if (strcmp(kernel->variables[i].name, name) != 0) continue;
            given->variable = i;
            if (kernel->variables[i].address == address) break;
        }
    }
}

Record *relaunch_record(const Record *as_written, const Relaunch *relaunch)
{
    g_autoptr(Record) record = record_replay(as_written);
    Launch *launch = &record->launch;
    record->diagnosed = false;
    blob_release(record->source);
    record->source = blob_retain(relaunch->source);
    renumber_variables(launch, relaunch->kernel);
    kernel_release(launch->kernel);
    launch->kernel = kernel_retain(relaunch->kernel);
    for (uint32_t i = 0; i < launch->variable_count; i++)
        if (launch->variables[i].variable >= launch->kernel->variable_count) return NULL;
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        if (!(relaunch->cleared_buffers >> i & 1) || !launch->buffers[i].unset) continue;
        g_clear_pointer(&launch->buffers[i].contents, blob_release);
        g_clear_pointer(&launch->buffers[i].unset, blob_release);
    }
    if (relaunch->host_after && !follow_host(launch, relaunch->host_before, relaunch->host_after)) return NULL;
    return g_steal_pointer(&record);
}

static Dim3 box_reached(const RegionOfInterest *region, const Shape *shape, const Region *written)
{
    Position first = region->box.first, last;
    if (!written->count || !shape_position(shape, (int64_t)written->last, &last) || last.x < first.x ||
        last.y < first.y)
        return (Dim3){0};
    return (Dim3){last.x - first.x + 1, last.y - first.y + 1, region->reached.z};
}

void relaunch_update_premises(Record *traced, const Record *as_written)
{
    for (uint32_t i = 0; traced->of_program && i < traced->launch.buffer_count; i++) {
        const BufferSummary *before = &as_written->trace.buffers[i], *after = &traced->trace.buffers[i];
        RegionOfInterest *region = &traced->program.regions[i];
        if (region->reached.x) region->reached = box_reached(region, &traced->launch.buffers[i].shape, &after->written);
        Holes *holes = &traced->program.holes[i];
        uint64_t filled = after->written.count - MIN(before->written.count, after->written.count);
        holes->count -= MIN(holes->count, filled);
        holes->undefined = MIN(holes->undefined, holes->count);
    }
}
