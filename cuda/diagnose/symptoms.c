#include "cuda/diagnose/symptoms.h"

#include "cuda/base/intern.h"

enum { RAISED_DEPTHS = 4 };

// Stores come first, as they do the harm.
static const Fault fault_order[] = {FAULT_OOB_STORE, FAULT_PADDING_STORE, FAULT_OOB_LOAD, FAULT_PADDING_LOAD,
                                    FAULT_MISALIGNED};

static const FindingKind fault_kinds[FAULT_COUNT] = {
    [FAULT_OOB_LOAD] = KIND_OUT_OF_BOUNDS, [FAULT_OOB_STORE] = KIND_OUT_OF_BOUNDS, [FAULT_MISALIGNED] = KIND_MISALIGNED,
    [FAULT_PADDING_LOAD] = KIND_PADDING,   [FAULT_PADDING_STORE] = KIND_PADDING,
};

static const FindingKind mark_kinds[] = {
    [MARK_UNWRITTEN] = KIND_UNWRITTEN,
    [MARK_CONTESTED] = KIND_CONTESTED,
    [MARK_RACED] = KIND_RACE,
    [MARK_MISMATCH] = KIND_MISMATCH,
};

Symptom *symptoms_add(Symptoms *symptoms, const Launch *launch, FindingKind kind, uint32_t buffer)
{
    bool warning = kind == KIND_UNCOALESCED || kind == KIND_IDLE;
    if (symptoms->count + (warning ? 0 : 2) >= COUNT_OF(symptoms->items)) return NULL;
    Symptom *symptom = &symptoms->items[symptoms->count++];
    *symptom = (Symptom){.finding = {.kind = kind, .severity = warning ? SEVERITY_WARNING : SEVERITY_ERROR},
                         .buffer = buffer,
                         .fault = FAULT_NONE};
    symptom->finding.buffer = buffer == NO_BUFFER ? "" : intern_text(launch->buffers[buffer].name);
    return symptom;
}

static Symptom *add_offence(Symptoms *symptoms, const Launch *launch, const Offence *offence, FindingKind kind,
                            uint32_t buffer)
{
    Symptom *symptom = offence->first ? symptoms_add(symptoms, launch, kind, buffer) : NULL;
    if (!symptom) return NULL;
    symptom->culprit = offence->first;
    symptom->finding.source = launch->kernel->instructions[culprit_instruction(offence->first)].source;
    return symptom;
}

static const char *stop_statement(Stop stop, const Instruction *instruction)
{
    switch (stop) {
    case STOP_ASSERT: return "failed-assert";
    case STOP_RUNAWAY: return "endless-loop";
    case STOP_DEADLOCK: return "deadlock";
    default: return instruction->opcode == OPCODE_CALL ? "bad-call" : "trap";
    }
}

static const Finding *raised_findings(const Trace *trace, size_t *count)
{
    *count = trace->findings ? trace->findings->size / sizeof(Finding) : 0;
    return *count ? (const Finding *)trace->findings->data : NULL;
}

static bool is_raised(const Trace *trace, FindingKind kind)
{
    size_t count;
    const Finding *raised = raised_findings(trace, &count);
    for (size_t i = 0; i < count; i++)
        if (raised[i].kind == kind) return true;
    return false;
}

static void add_stop(Symptoms *symptoms, const Launch *launch, const Trace *trace, Stop stop)
{
    const Offence *offence = &trace->tally.stops[stop];
    FindingKind kind = stop == STOP_RUNAWAY || stop == STOP_DEADLOCK ? KIND_RUNAWAY : KIND_TRAP;
    if (stop == STOP_RUNAWAY && is_raised(trace, kind)) return;
    Symptom *symptom = add_offence(symptoms, launch, offence, kind, NO_BUFFER);
    if (!symptom) return;
    const Instruction *instruction = &launch->kernel->instructions[culprit_instruction(offence->first)];
    finding_add(
        &symptom->finding, PART_ALL, stop_statement(stop, instruction), fact_count("threads", MAX(offence->threads, 1)),
        fact_thread("thread", launch, culprit_thread(offence->first)), fact_count("steps", launch_step_limit(launch)));
}

static const char *fault_statement(FindingKind kind)
{
    return kind == KIND_OUT_OF_BOUNDS ? "out-of-bounds" : kind == KIND_PADDING ? "padding" : "misaligned";
}

static void add_faults(Symptoms *symptoms, const Launch *launch, const Trace *trace, Fault fault, uint32_t buffer)
{
    const Offence *offence = &trace->tally.buffers[buffer].faults[fault];
    Symptom *symptom = add_offence(symptoms, launch, offence, fault_kinds[fault], buffer);
    if (!symptom) return;
    Finding *finding = &symptom->finding;
    symptom->fault = fault;
    finding_add(finding, PART_ALL, fault_statement(finding->kind), fact_count("threads", MAX(offence->threads, 1)),
                fact_thread("thread", launch, culprit_thread(offence->first)),
                fact_number("load", fault_is_load(fault)));
    // What else was hit takes a closer look to tell.
    if (buffer != NO_BUFFER) finding_add(finding, PART_SUMMARY, "target-buffer", fact_name("buffer", finding->buffer));
}

static bool must_have_no_gaps(const Launch *launch, const Trace *trace, uint32_t buffer)
{
    const uint32_t *touched = trace->tally.touched;
    bool only_atomics = (touched[ACCESS_ATOMIC] & ~touched[ACCESS_STORE]) >> buffer & 1;
    return launch->buffers[buffer].must_be_filled && !only_atomics;
}

static const char *mark_statement(Mark mark)
{
    switch (mark) {
    case MARK_UNWRITTEN: return "unwritten";
    case MARK_CONTESTED: return "contested";
    case MARK_RACED: return "race";
    default: return "mismatch";
    }
}

static void state_region(Finding *finding, const Launch *launch, const Buffer *buffer, const Region *region)
{
    uint64_t elements = shape_elements(&buffer->shape);
    if (region->count == 1)
        finding_add(finding, PART_MESSAGE, "region-of-one",
                    fact_element("element", launch, buffer, (int64_t)region->first), fact_number("x", region->left),
                    fact_number("y", region->top));
    else if (region->count == elements)
        finding_add(finding, PART_MESSAGE, "region-of-all", fact_name("buffer", buffer->name));
    else
        finding_add(
            finding, PART_MESSAGE, "region", fact_name("buffer", buffer->name), fact_count("count", region->count),
            fact_count("elements", elements), fact_number("left", region->left), fact_number("right", region->right),
            fact_number("top", region->top), fact_number("bottom", region->bottom),
            fact_number("wide", region->left != region->right), fact_number("high", region->top != region->bottom));
    if (buffer->shape.depth > 1 && region->count < elements)
        finding_add(finding, PART_MESSAGE, "region-slices", fact_number("front", region->front),
                    fact_number("back", region->back), fact_number("deep", region->front != region->back));
}

// It has no summary, since the marks give that.
static bool adds_to_marks(const Finding *raised)
{
    return (raised->kind == KIND_RACE || raised->kind == KIND_CONTESTED || raised->kind == KIND_MISMATCH) &&
           !finding_speaks_in(raised, PART_SUMMARY);
}

static void add_what_checks_saw(const Trace *trace, Symptom *symptom)
{
    Finding *finding = &symptom->finding;
    size_t count;
    const Finding *raised = raised_findings(trace, &count);
    for (size_t i = 0; i < count && !symptom->raised; i++)
        if (raised[i].kind == finding->kind && raised[i].buffer == finding->buffer && adds_to_marks(&raised[i]))
            symptom->raised = &raised[i];
    raised = symptom->raised;
    if (!raised) return;
    finding->severity = raised->severity;
    finding->source = raised->source;
    finding->other = raised->other;
    if (raised->kind == KIND_MISMATCH && raised->located) finding->pixel = raised->pixel;
    bool knows_better = raised->cause != CAUSE_UNKNOWN || raised->severity == SEVERITY_NOTE;
    if (knows_better) finding_withdraw(finding, PART_FIX);
    finding_adopt(finding, knows_better ? PART_EXPLANATION : PART_MESSAGE, raised);
}

static void add_marks(Symptoms *symptoms, const Launch *launch, const Trace *trace, Mark mark, uint32_t buffer)
{
    const Region *region = &trace->buffers[buffer].marked[mark];
    // Threads that never ran might have written anything.
    if ((mark == MARK_UNWRITTEN || mark == MARK_MISMATCH) && !trace_is_complete(trace)) return;
    if (!region->count || (mark == MARK_UNWRITTEN && !must_have_no_gaps(launch, trace, buffer))) return;
    Symptom *symptom = symptoms_add(symptoms, launch, mark_kinds[mark], buffer);
    if (!symptom) return;
    Finding *finding = &symptom->finding;
    const Shape *shape = &launch->buffers[buffer].shape;
    finding->located = shape_position(shape, (int64_t)region->first, &finding->pixel);
    finding_add(finding, PART_ALL, mark_statement(mark), fact_count("count", region->count),
                fact_name("buffer", finding->buffer));
    state_region(finding, launch, &launch->buffers[buffer], region);
    add_what_checks_saw(trace, symptom);
}

// The lower, the nearer the root: bad-sync makes races, races leave values unset, and those spoil the results.
static uint32_t depth_of(FindingKind kind)
{
    switch (kind) {
    case KIND_RUNAWAY:
    case KIND_BAD_SYNC: return 0;
    case KIND_RACE:
    case KIND_CONTESTED: return 1;
    case KIND_UNINITIALISED:
    case KIND_ZERO_DIVISOR: return 2;
    default: return RAISED_DEPTHS - 1;
    }
}

// Beside an `uncoalesced`.
static bool has_room(const Symptoms *symptoms)
{
    return symptoms->count + 1 < COUNT_OF(symptoms->items);
}

static void add_raised(Symptoms *symptoms, const Launch *launch, const Trace *trace, uint32_t depth)
{
    size_t count;
    const Finding *raised = raised_findings(trace, &count);
    for (size_t i = 0; i < count && has_room(symptoms); i++) {
        const Finding *finding = &raised[i];
        if (depth_of(finding->kind) != depth || adds_to_marks(finding)) continue;
        Symptom *symptom = &symptoms->items[symptoms->count++];
        *symptom = (Symptom){*finding, NO_BUFFER, FAULT_NONE, .raised = finding, .from_check = true};
        if (!finding->buffer) symptom->finding.buffer = "";
        if (finding->space != SPACE_SHARED && finding->space != SPACE_LOCAL)
            symptom->buffer = launch_buffer_named(launch, symptom->finding.buffer);
    }
}

static void add_idle(Symptoms *symptoms, const Launch *launch, const Trace *trace)
{
    uint64_t blocks = dim3_volume(launch->grid), idle = blocks - trace->tally.storing_blocks;
    bool fills_variable = trace->tally.touched[ACCESS_STORE] == 1U << NO_BUFFER; // whose stores are not counted
    if (idle * 4 <= blocks || fills_variable || !trace_is_complete(trace) || !has_room(symptoms)) return;
    Finding *finding = &symptoms_add(symptoms, launch, KIND_IDLE, NO_BUFFER)->finding;
    finding_add(finding, PART_ALL, "idle-blocks", fact_count("idle", idle), fact_count("blocks", blocks),
                FACTS_LAUNCH(launch));
}

void symptoms_list(const Launch *launch, const Trace *trace, Symptoms *symptoms)
{
    symptoms->count = 0;
    for (int stop = STOP_COUNT - 1; stop >= 0; stop--) add_stop(symptoms, launch, trace, (Stop)stop);
    for (size_t i = 0; i < COUNT_OF(fault_order); i++) {
        add_faults(symptoms, launch, trace, fault_order[i], NO_BUFFER);
        for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++)
            add_faults(symptoms, launch, trace, fault_order[i], buffer);
    }
    add_raised(symptoms, launch, trace, 0);
    for (Mark mark = 0; mark < MARK_MISMATCH; mark++)
        for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++)
            add_marks(symptoms, launch, trace, mark, buffer);
    for (uint32_t depth = 1; depth < RAISED_DEPTHS; depth++) add_raised(symptoms, launch, trace, depth);
    for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++)
        add_marks(symptoms, launch, trace, MARK_MISMATCH, buffer);
    add_idle(symptoms, launch, trace);
}
