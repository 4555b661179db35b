#include "cuda/checks/finding.h"

#include <stdlib.h>
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/launch/pointer_fields.h"

const char *const severity_names[SEVERITY_COUNT] = {"error", "warning", "note"};

// clang-format off
const char *const kind_names[KIND_COUNT] = {
    "out-of-bounds", "unwritten", "contested", "padding", "race", "misaligned", "runaway",
    "trap", "mismatch", "uncoalesced", "idle",
    "uninitialised", "wrapped", "bad-sync", "unread", "overflow", "not-finite", "undecided",
    "reshaped",
    "host-pointer", "device-pointer", "freed-pointer", "bad-copy", "small-allocation",
    "rejected-launch", "missing-sync", "crash", "bad-argument",
#define ITEM(upper, dashed) dashed,
#include "finding_kinds.inc"
#undef ITEM
};

const char *const cause_names[CAUSE_COUNT] = {
    "unknown",
#define ITEM(lower, upper, dashed) dashed,
#include "causes.inc"
#undef ITEM
};
// clang-format on

Fact fact_real(const char *name, double value, int digits)
{
    return (Fact){.name = name, .type = FACT_REAL, .real = {value, digits}};
}

Fact fact_number(const char *name, int64_t number)
{
    return (Fact){.name = name, .type = FACT_NUMBER, .number = number};
}

Fact fact_count(const char *name, uint64_t count)
{
    return (Fact){.name = name, .type = FACT_COUNT, .number = (int64_t)count};
}

Fact fact_address(const char *name, uint64_t address)
{
    return (Fact){.name = name, .type = FACT_ADDRESS, .number = (int64_t)address};
}

Fact fact_name(const char *name, const char *text)
{
    return (Fact){.name = name, .type = FACT_NAME, .text = intern_text(text ? text : "")};
}

Fact fact_size(const char *name, Dim3 size)
{
    return (Fact){.name = name, .type = FACT_SIZE, .size = size};
}

static uint8_t count_axes(Dim3 size)
{
    return size.z > 1 ? 3 : size.y > 1 ? 2 : 1;
}

// CUDA's limits keep all but blockIdx.x within 16 bits.
Fact fact_thread(const char *name, const Launch *launch, uint32_t number)
{
    ThreadPlace place = launch_place(launch, number);
    Dim3 block = place.block, thread = place.thread;
    return (Fact){.name = name,
                  .type = FACT_THREAD,
                  .thread = {block.x, (uint16_t)block.y, (uint16_t)block.z, (uint16_t)thread.x, (uint16_t)thread.y,
                             (uint16_t)thread.z, count_axes(launch->grid), count_axes(launch->block)}};
}

static Fact length_in(const char *name, int64_t bytes, LengthUnit unit, int64_t unit_bytes)
{
    uint64_t count = (uint64_t)llabs(bytes / unit_bytes);
    return (Fact){.name = name, .type = FACT_LENGTH, .length = {count, unit, (uint32_t)unit_bytes}};
}

Fact fact_length(const char *name, const Shape *shape, int64_t bytes)
{
    int64_t size = element_size(shape->type);
    return bytes % size ? length_in(name, bytes, LENGTH_IN_BYTES, 1) : length_in(name, bytes, LENGTH_IN_ELEMENTS, size);
}

int64_t buffer_pointer_unit(const Launch *launch, const Buffer *buffer)
{
    const Kernel *kernel = launch->kernel;
    uint32_t element = element_size(buffer->shape.type);
    for (const Parameter *at = kernel->parameters; at != kernel->parameters + kernel->parameter_count; at++) {
        uint64_t address = at->pointer ? launch_field_bits(launch, at) : 0;
        uint64_t unit = (uint64_t)ptx_types[at->scalar].size * at->count;
        if (window_of(address) == buffer->window && unit > element && shape_pitch(&buffer->shape) % unit == 0 &&
            shape_line_bytes(&buffer->shape) % unit == 0)
            return (int64_t)unit;
    }
    return element;
}

Fact fact_step(const char *name, const Launch *launch, const Buffer *buffer, int64_t bytes)
{
    const Shape *shape = &buffer->shape;
    int64_t unit = buffer_pointer_unit(launch, buffer);
    if (unit == element_size(shape->type) || bytes % unit) return fact_length(name, shape, bytes);
    bool pixels = shape->layout == LAYOUT_ROWS && unit == (int64_t)shape->strides.x;
    return length_in(name, bytes, pixels ? LENGTH_IN_PIXELS : LENGTH_IN_VALUES, unit);
}

Fact fact_element(const char *name, const Launch *launch, const Buffer *buffer, int64_t offset)
{
    int64_t unit = buffer_pointer_unit(launch, buffer);
    bool in_bytes = offset % unit;
    // In Python, one subscript of an array with several axes would pick a row.
    bool is_flat = launch->kernel && launch->kernel->language == LANGUAGE_PYTHON && shape_lines(&buffer->shape) > 1;
    in_bytes |= is_flat && (buffer->shape.layout == LAYOUT_COLS ||
                            shape_pitch(&buffer->shape) != shape_line_bytes(&buffer->shape));
    return (Fact){.name = name,
                  .type = FACT_ELEMENT,
                  .in_bytes = in_bytes,
                  .element = {is_flat && !in_bytes ? intern_printf("%s.flat", buffer->name) : intern_text(buffer->name),
                              in_bytes ? offset : offset / unit}};
}

Fact fact_place(const char *name, const Launch *launch, const Buffer *buffer, int64_t offset)
{
    Fact fact = {.name = name, .type = FACT_PIXEL};
    bool is_pixel = buffer->shape.height > 1 && shape_position(&buffer->shape, offset, &fact.pixel);
    return is_pixel ? fact : fact_element(name, launch, buffer, offset);
}

Fact fact_cell(const char *name, const Variable *variable, uint64_t offset)
{
    return (Fact){
        .name = name, .type = FACT_CELL, .cell = {intern_text(variable->name), variable_cell(variable, offset)}};
}

static void push(Finding *finding, Fact fact)
{
    g_assert(finding->fact_count < FINDING_MAX_FACTS);
    finding->facts[finding->fact_count++] = fact;
}

void finding_add_facts(Finding *finding, uint32_t parts, const char *identifier, const Fact *facts, size_t count)
{
    g_assert(parts && parts <= PART_ALL);
    push(finding, (Fact){.name = identifier, .type = FACT_STATEMENT, .parts = parts});
    for (size_t i = 0; i < count; i++) push(finding, facts[i]);
}

void finding_set_facts(Finding *finding, uint32_t parts, const char *identifier, const Fact *facts, size_t count)
{
    finding_withdraw(finding, parts);
    finding_add_facts(finding, parts, identifier, facts, count);
}

uint32_t finding_statement_end(const Finding *finding, uint32_t start)
{
    g_assert(start < finding->fact_count && finding->facts[start].type == FACT_STATEMENT);
    uint32_t end = start + 1;
    while (end < finding->fact_count && finding->facts[end].type != FACT_STATEMENT) end++;
    return end;
}

void finding_adopt(Finding *finding, uint32_t parts, const Finding *other)
{
    g_assert(finding != other);
    for (uint32_t start = 0, end; start < other->fact_count; start = end) {
        end = finding_statement_end(other, start);
        Fact statement = other->facts[start];
        statement.parts &= parts;
        if (!statement.parts) continue;
        push(finding, statement);
        for (uint32_t i = start + 1; i < end; i++) push(finding, other->facts[i]);
    }
}

void finding_withdraw(Finding *finding, uint32_t parts)
{
    Finding before = *finding;
    finding->fact_count = 0;
    finding_adopt(finding, PART_ALL & ~parts, &before);
}

bool finding_speaks_in(const Finding *finding, uint32_t parts)
{
    for (uint32_t start = 0; start < finding->fact_count; start = finding_statement_end(finding, start))
        if (finding->facts[start].parts & parts) return true;
    return false;
}

bool findings_say_the_same(const Finding *a, const Finding *b)
{
    bool same = a->fact_count == b->fact_count;
    for (uint32_t i = 0; i < a->fact_count && same; i++)
        same = a->facts[i].name == b->facts[i].name &&
               (a->facts[i].type != FACT_NUMBER || a->facts[i].number == b->facts[i].number);
    return same;
}

bool findings_tell_one_symptom(const Finding *a, const Finding *b)
{
    if (a->kind != b->kind || a->buffer != b->buffer || a->source.line != b->source.line) return false;
    Finding summaries[2] = {{0}};
    finding_adopt(&summaries[0], PART_SUMMARY, a);
    finding_adopt(&summaries[1], PART_SUMMARY, b);
    return a->cause != b->cause && findings_say_the_same(&summaries[0], &summaries[1]);
}
