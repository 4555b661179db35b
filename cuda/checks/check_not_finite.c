// Finds outputs that hold NaN or infinity although the inputs held none.
//
// The screen notes the first thread that gives each store such a value. That thread's block is replayed to find the
// instruction that made it (not_finite_maker.c). If there is none, the kernel stored it on purpose.
#include "cuda/checks/check.h"
#include "cuda/checks/float_bits.h"
#include "cuda/trace/tally.h"

// The launch's state has one for each watch.
typedef struct {
    uint32_t instruction, reg, buffer;
    uint32_t size, bytes;          // of an element, and of the item stored
    Culprit first[FLOATS_NAN + 1]; // by FloatClass, so that an infinity that is meant hides no NaN
} FloatStore;

PORTABLE void hear(const Event *event)
{
    FloatStore *store = (FloatStore *)event->launch_state + event->watch;
    uint32_t size = store->size, bytes = store->bytes;
    EACH_EVENT_LANE (lane, event) {
        FloatClass found = float_class(event_value(event, lane), size, bytes);
        if (found != FLOATS_FINITE) culprit_note(&store->first[found], event->first_thread + lane, event->instruction);
    }
}

#ifndef __CUDACC__
#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/checks/address_sums.h"
#include "cuda/checks/explained.h"
#include "cuda/checks/not_finite_maker.h"
#include "cuda/ir/value_range.h"

enum { MOST_REPLAYS = 8 };

#define LARGEST_HALF 65504.0

static bool may_be_made_here(const Kernel *kernel, const Operand *value, PtxType type)
{
    if (value->kind != OPERAND_REGISTER || kernel->flow[value->index].constant) return false;
    const Instruction *writer = dataflow_writer(kernel, value);
    if (writer && writer->role == ROLE_LOAD) return writer->space != SPACE_GLOBAL && writer->space != SPACE_PARAM;
    ValueRange range = value_range_of(kernel, value, type);
    return !type_is_float(type) || range.low < -LARGEST_HALF || range.high > LARGEST_HALF;
}

static uint32_t float_buffers(const Launch *launch)
{
    uint32_t buffers = 0;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        buffers |= (uint32_t)element_is_float(launch->buffers[i].shape.type) << i;
    return buffers;
}

// Gives their number.
static uint32_t list_stores(const Launch *launch, FloatStore stores[MOST_WATCHES])
{
    uint32_t floats = float_buffers(launch), count = 0;
    if (!floats) return 0;
    g_autoptr(GArray) sums = address_sums_find(launch);
    for (const AddressSum *access = sums_begin(sums); access < sums_end(sums); access++) {
        const Instruction *at = &launch->kernel->instructions[access->instruction];
        if (at->role == ROLE_LOAD || !(access->buffers & floats)) continue;
        uint32_t buffer = (uint32_t)__builtin_ctz(access->buffers & floats);
        uint32_t size = element_size(launch->buffers[buffer].shape.type), bytes = ptx_types[at->type].size;
        const Operand *values = &at->operands[at->operand_count - 1];
        for (uint32_t i = 0; i < operand_item_count(values) && bytes >= size && count < MOST_WATCHES; i++)
            if (may_be_made_here(launch->kernel, operand_item(values, i), at->type))
                stores[count++] =
                    (FloatStore){access->instruction, operand_item(values, i)->index, buffer, size, bytes, {0}};
    }
    return count;
}

static bool wanted(const Launch *launch, const Trace *trace, CheckNeeds *needs)
{
    (void)trace;
    FloatStore stores[MOST_WATCHES];
    needs->watch_count = list_stores(launch, stores);
    for (uint32_t i = 0; i < needs->watch_count; i++) needs->watches[i] = (Watch){stores[i].instruction, stores[i].reg};
    needs->launch_bytes = (needs->watch_count + 1) * sizeof(FloatStore); // zeros end the list
    return needs->watch_count > 0;
}

static void prepare(const Launch *launch, void *state)
{
    list_stores(launch, state);
}

typedef struct {
    uint64_t counts[FLOATS_NAN + 1]; // of elements, by FloatClass
    uint64_t first;
} FloatCensus;

// Of the elements that are not finite. It leaves out those that are as in `before`, which may be NULL.
static FloatCensus take_census(const Shape *shape, const uint8_t *data, const uint8_t *before)
{
    FloatCensus census = {.first = UINT64_MAX};
    uint32_t size = element_size(shape->type);
    for (uint64_t line = 0; line < shape_lines(shape); line++) {
        uint64_t start = line * shape_pitch(shape), end = start + shape_line_bytes(shape);
        for (uint64_t offset = start; offset < end; offset += size) {
            uint64_t bits = 0;
            memcpy(&bits, data + offset, size);
            FloatClass found = float_class(bits, size, size);
            if (found == FLOATS_FINITE || (before && memcmp(before + offset, &bits, size) == 0)) continue;
            census.counts[found]++;
            census.first = MIN(census.first, offset);
        }
    }
    return census;
}

static bool inputs_are_finite(const Launch *launch, const Tally *tally)
{
    uint32_t inputs = (tally->touched[ACCESS_LOAD] | tally->touched[ACCESS_ATOMIC]) & float_buffers(launch);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Buffer *buffer = &launch->buffers[i];
        if (inputs >> i & 1 && buffer->contents &&
            take_census(&buffer->shape, buffer->contents->data, NULL).first != UINT64_MAX)
            return false;
    }
    return true;
}

static const char *operation_name(const Instruction *at)
{
    switch (at->opcode) {
    case OPCODE_DIV:
    case OPCODE_RCP: return "division";
    case OPCODE_SQRT:
    case OPCODE_RSQRT: return "root";
    case OPCODE_CVT: return "conversion";
    default: return "other";
    }
}

static bool report(const CheckOutcome *outcome, uint32_t index, NotFiniteMaker maker, GArray *findings)
{
    const Launch *launch = outcome->launch;
    const Buffer *buffer = &launch->buffers[index];
    const uint8_t *contents = outcome_contents(outcome, index);
    if (!contents) return false;
    FloatCensus census = take_census(&buffer->shape, contents, buffer->contents ? buffer->contents->data : NULL);
    if (census.first == UINT64_MAX) return true;
    const Instruction *at = &launch->kernel->instructions[maker.instruction];
    Finding finding = {.kind = KIND_NOT_FINITE,
                       .severity = SEVERITY_WARNING,
                       .buffer = intern_text(buffer->name),
                       .source = at->source};
    finding.located = shape_position(&buffer->shape, (int64_t)census.first, &finding.pixel);
    finding_add(&finding, PART_ALL, "not-finite", fact_name("buffer", buffer->name),
                fact_count("count", census.counts[FLOATS_NAN] + census.counts[FLOATS_INFINITE]),
                fact_count("nans", census.counts[FLOATS_NAN]), fact_count("infinities", census.counts[FLOATS_INFINITE]),
                fact_place("first", launch, buffer, (int64_t)census.first), fact_thread("thread", launch, maker.thread),
                fact_name("operation", operation_name(at)));
    g_array_append_val(findings, finding);
    return true;
}

static bool conclude(const CheckOutcome *outcome, GArray *findings)
{
    const Launch *launch = outcome->launch;
    uint32_t replays = 0, open = tally_written(&outcome->trace->tally);
    for (const FloatStore *store = outcome->launch_state; store->size; store++)
        for (FloatClass found = FLOATS_NAN; found > FLOATS_FINITE && replays < MOST_REPLAYS; found--) {
            if (!store->first[found] || !(open >> store->buffer & 1)) continue;
            if (!replays++ && (trace_has_indexing_fault(launch, outcome->trace) ||
                               !inputs_are_finite(launch, &outcome->trace->tally)))
                return true;
            uint32_t block = launch_place(launch, culprit_thread(store->first[found])).block_number;
            NotFiniteMaker maker;
            if (!not_finite_maker_find(outcome, block, (Watch){store->instruction, store->reg}, store->size, &maker))
                return false;
            if (!maker.found) continue;
            open &= ~(1U << store->buffer);
            if (!report(outcome, store->buffer, maker, findings)) return false;
        }
    return true;
}
#endif

DEFINE_CHECK(not_finite, hear, .wanted = wanted, .prepare = prepare, .conclude = conclude);
