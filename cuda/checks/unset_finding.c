#include "cuda/checks/unset_finding.h"

#include <string.h>

#include "cuda/base/intern.h"
#include "cuda/trace/device_heap.h"

// Where the value came from: one of the two.
typedef struct {
    const Buffer *buffer;
    const Variable *variable;
} UnsetHome;

static Fact fact_home_cell(const char *name, const Launch *launch, UnsetHome home, uint64_t offset)
{
    if (home.variable) return fact_cell(name, home.variable, offset);
    uint64_t unit = (uint64_t)buffer_pointer_unit(launch, home.buffer);
    return fact_element(name, launch, home.buffer, (int64_t)(offset - offset % unit));
}

static UnsetHome home_at(const Launch *launch, uint64_t origin)
{
    if (window_of(origin)) return (UnsetHome){.buffer = &launch->buffers[launch_buffer_at(launch, origin)]};
    return (UnsetHome){.variable = &launch->kernel->variables[(origin >> SMALL_WINDOW_BITS) - 1]};
}

static const char *use_statement(SinkKind kind)
{
    return kind == SINK_VALUE ? "unset-written" : kind == SINK_ADDRESS ? "unset-in-address" : "unset-in-branch";
}

static void add_hole(Finding *finding, const Launch *launch, UnsetHome home, const UnsetUse *use)
{
    uint64_t unit =
        home.buffer ? (uint64_t)buffer_pointer_unit(launch, home.buffer) : variable_layout(home.variable).value_bytes;
    if (unit && (use->hole.first % unit || (use->hole.last + 1) % unit)) unit = 0; // parts of cells
    uint64_t count = divide_up(use->hole.bytes, MAX(unit, 1));
    if (finding->space == SPACE_LOCAL || count == 1) return;
    finding_add(finding, PART_MESSAGE, "unset-cells", fact_count("count", count), fact_number("in_bytes", !unit),
                fact_number("shared", finding->space == SPACE_SHARED),
                fact_home_cell("first", launch, home, use->hole.first),
                fact_home_cell("last", launch, home, use->hole.last));
}

static Finding start_finding(const Launch *launch, const TaintSink *sink, const char *name, Space space)
{
    const Instruction *instructions = launch->kernel->instructions;
    return (Finding){.kind = KIND_UNINITIALISED,
                     .severity = sink->taint.grade == TAINT_TIMES_ZERO ? SEVERITY_WARNING : SEVERITY_ERROR,
                     .buffer = intern_text(name),
                     .source = instructions[sink->taint.load == TAINT_UNREAD ? sink->user : sink->taint.load].source,
                     .other = instructions[sink->user].source,
                     .space = space};
}

static uint32_t reader_of(const Launch *launch, const TaintSink *sink)
{
    return sink->thread - sink->thread % (uint32_t)dim3_volume(launch->block) + sink->taint.thread;
}

static const char *target_of(const Launch *launch, const TaintSink *sink)
{
    return sink->buffer == NO_BUFFER ? "" : launch->buffers[sink->buffer].name;
}

#define FACTS_OF_READ(finding, launch, sink)                                                                           \
    fact_name("target", target_of(launch, sink)), fact_thread("thread", launch, reader_of(launch, sink)),              \
        fact_number("line", (finding).source.line), fact_number("times_zero", (sink)->taint.grade == TAINT_TIMES_ZERO)

static void add_use(Finding *finding, const Launch *launch, const TaintSink *sink)
{
    finding_add(finding, PART_MESSAGE, use_statement(sink->kind),
                fact_number("line", finding->other.line == finding->source.line ? 0 : finding->other.line),
                fact_name("target", target_of(launch, sink)),
                fact_number("handed_on", reader_of(launch, sink) != sink->thread),
                fact_thread("thread", launch, sink->thread));
    if (sink->taint.grade == TAINT_TIMES_ZERO) finding_add(finding, PART_MESSAGE, "unset-times-zero");
}

// Its addresses differ from one run to the next, so none is named.
static Finding heap_finding(const Launch *launch, const TaintSink *sink)
{
    Finding finding = start_finding(launch, sink, "", SPACE_GLOBAL);
    finding_add(&finding, PART_SUMMARY | PART_MESSAGE, "unset-heap", FACTS_OF_READ(finding, launch, sink));
    add_use(&finding, launch, sink);
    return finding;
}

Finding unset_finding(const Launch *launch, const UnsetUse *use)
{
    const TaintSink *sink = &use->sink;
    if (use->hole.origin == window_address(HEAP_WINDOW)) return heap_finding(launch, sink);
    UnsetHome home = home_at(launch, use->hole.origin);
    g_assert(home.variable || home.buffer);
    Finding finding = home.variable ? start_finding(launch, sink, home.variable->name, home.variable->space)
                                    : start_finding(launch, sink, home.buffer->name, SPACE_GLOBAL);
    uint64_t byte = sink->taint.address - use->hole.origin;
    finding.located = !home.variable && shape_position(&home.buffer->shape, (int64_t)byte, &finding.pixel);
    finding_add(&finding, PART_SUMMARY | PART_MESSAGE, "unset-read", FACTS_OF_READ(finding, launch, sink),
                fact_name("name", finding.buffer), fact_number("unnamed", strcmp(finding.buffer, UNNAMED_LOCALS) == 0),
                fact_name("space", space_names[finding.space]), fact_home_cell("cell", launch, home, byte),
                fact_number("byte", (int64_t)byte), fact_number("filled", use->hole.partly_filled),
                fact_number("absent", use->absent_threads),
                fact_number("updated", launch->kernel->instructions[sink->taint.load].role == ROLE_ATOMIC));
    add_use(&finding, launch, sink);
    add_hole(&finding, launch, home, use);
    return finding;
}

Finding unset_register_finding(const Launch *launch, const TaintSink *sink)
{
    Finding finding = start_finding(launch, sink, "", SPACE_LOCAL);
    finding_add(&finding, PART_SUMMARY | PART_MESSAGE, "unset-variable", FACTS_OF_READ(finding, launch, sink));
    add_use(&finding, launch, sink);
    return finding;
}

void unset_add_reach(Finding *finding, const CheckOutcome *outcome, const TaintSink *sink, uint64_t wrong_blocks,
                     uint64_t examined_blocks)
{
    uint32_t buffer = sink->buffer;
    uint64_t blocks = dim3_volume(outcome->launch->grid);
    if (blocks > 1)
        finding_add(finding, PART_MESSAGE, "unset-blocks", fact_count("wrong", wrong_blocks),
                    fact_count("examined", examined_blocks), fact_number("partly", examined_blocks < blocks));
    if (buffer != NO_BUFFER && examined_blocks == blocks)
        finding_add(finding, PART_MESSAGE, "unset-reach", fact_name("target", outcome->launch->buffers[buffer].name),
                    fact_count("count", outcome_flawed(outcome, buffer, FLAW_FROM_UNSET).count));
}

int64_t unset_fact(const Finding *finding, const char *name)
{
    for (const Fact *fact = finding->facts; fact < finding->facts + finding->fact_count; fact++)
        if (fact->type == FACT_NUMBER && strcmp(fact->name, name) == 0) return fact->number;
    g_assert_not_reached();
}
