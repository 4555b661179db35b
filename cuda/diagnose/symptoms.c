#include "cuda/diagnose/symptoms.h"

#include "cuda/diagnose/words.h"

typedef struct {
    FindingKind kind;
    const char *verb, *rest, *fix;
} Wording;

// Stores come first, as they do the harm.
static const Fault fault_order[] = {FAULT_OOB_STORE, FAULT_PADDING_STORE, FAULT_OOB_LOAD, FAULT_PADDING_LOAD,
                                    FAULT_MISALIGNED};

#define BOUNDS_FIX "Test the index against the buffer's size before using it, or make the buffer as large as it needs."
#define PADDING_FIX "Keep x below the width, and start each row at (char *)base + y * pitch."

static const Wording fault_wordings[FAULT_COUNT] = {
    [FAULT_OOB_LOAD] = {KIND_OUT_OF_BOUNDS, "load", "outside", BOUNDS_FIX},
    [FAULT_OOB_STORE] = {KIND_OUT_OF_BOUNDS, "store", "outside", BOUNDS_FIX},
    [FAULT_MISALIGNED] = {KIND_MISALIGNED, "use", "a misaligned address in",
                          "Access the elements one at a time, or keep every offset a multiple of the access's size."},
    [FAULT_PADDING_LOAD] = {KIND_PADDING, "load", "from the padding of", PADDING_FIX},
    [FAULT_PADDING_STORE] = {KIND_PADDING, "store", "into the padding of", PADDING_FIX},
};

static const Wording stop_wordings[STOP_COUNT] = {
    [STOP_ASSERT] = {KIND_TRAP, "fail", "an assert",
                     "Find why the condition is false for that thread. If it lies past the edge, return before the "
                     "assert."},
    [STOP_TRAP] = {KIND_TRAP, "reach", "a trap", "Find why that thread takes the branch that leads to the trap."},
    [STOP_RUNAWAY] = {KIND_RUNAWAY, "stay", "in a loop past the step limit",
                      "Check that the loop's counter moves towards its end: a step of 0 never does, and an unsigned "
                      "counter is always >= 0. If the loop is only long, raise --max-steps."},
    [STOP_DEADLOCK] = {KIND_RUNAWAY, "wait", "for ever",
                       "Move the barrier or warp-wide call out of the branch, so that every thread that it waits for "
                       "reaches the same one."},
};

static const Wording bad_call_wording = {KIND_TRAP, "call", "through a pointer to no device function",
                                         "Take the function's address in device code or from a __device__ variable, "
                                         "not on the host, and check the index into the table."};

static const Wording mark_wordings[] = {
    [MARK_UNWRITTEN] = {KIND_UNWRITTEN, "never written", "No thread writes",
                        "Give each element a thread that stores to it; where a test skips the store, add an else. If "
                        "the gaps are meant, pass --allow unwritten."},
    [MARK_CONTESTED] = {KIND_CONTESTED, "written by several threads", "Two or more threads write",
                        "Give each element to one thread, or combine the values with an atomic such as atomicAdd."},
    [MARK_RACED] = {KIND_RACE, "read while another thread writes",
                    "With no barrier between, one thread reads and "
                    "another writes",
                    "Read from one buffer and write to another, or split the work into two launches."},
    [MARK_MISMATCH] = {KIND_MISMATCH, "not as expected", "The result differs from the expected one in",
                       "Look at what that pixel's thread reads with --probe X,Y. If only the rounding differs, raise "
                       "--tolerance."},
};

Symptom *symptoms_add(Symptoms *symptoms, const Launch *launch, FindingKind kind, uint32_t buffer)
{
    bool warning = kind == KIND_UNCOALESCED || kind == KIND_IDLE;
    if (symptoms->count + (warning ? 0 : 2) >= COUNT_OF(symptoms->items)) return NULL;
    Symptom *symptom = &symptoms->items[symptoms->count++];
    *symptom = (Symptom){.finding = {.kind = kind, .severity = warning ? SEVERITY_WARNING : SEVERITY_ERROR},
                         .buffer = buffer,
                         .fault = FAULT_NONE};
    if (buffer != NO_BUFFER) WRITE(symptom->finding.buffer, "%s", launch->buffers[buffer].name);
    return symptom;
}

static Symptom *add_offence(Symptoms *symptoms, const Launch *launch, const Offence *offence, const Wording *wording,
                            uint32_t buffer)
{
    Symptom *symptom = offence->first ? symptoms_add(symptoms, launch, wording->kind, buffer) : NULL;
    if (!symptom) return NULL;
    Finding *finding = &symptom->finding;
    uint64_t threads = MAX(offence->threads, 1);
    symptom->culprit = offence->first;
    finding->source = launch->kernel->instructions[culprit_instruction(offence->first)].source;
    WRITE(finding->fact, "%s %s%s %s", counted(threads, "thread").text, wording->verb, threads == 1 ? "s" : "",
          wording->rest);
    WRITE(finding->message, "The first is %s.", thread_words(launch, culprit_thread(offence->first)).text);
    WRITE(finding->fix, "%s", wording->fix);
    return symptom;
}

static void add_stop(Symptoms *symptoms, const Launch *launch, const Trace *trace, Stop stop)
{
    const Offence *offence = &trace->tally.stops[stop];
    bool bad_call = stop == STOP_TRAP && offence->first &&
                    instruction_has(&launch->kernel->instructions[culprit_instruction(offence->first)], "call");
    Symptom *symptom =
        add_offence(symptoms, launch, offence, bad_call ? &bad_call_wording : &stop_wordings[stop], NO_BUFFER);
    if (!symptom || symptom->finding.kind != KIND_RUNAWAY) return;
    // These end the launch, so how many others would have done the same is not known.
    Finding *finding = &symptom->finding;
    Phrase thread = thread_words(launch, culprit_thread(symptom->culprit));
    WRITE(finding->fact, "a thread %ss %s", stop_wordings[stop].verb, stop_wordings[stop].rest);
    if (stop == STOP_RUNAWAY)
        WRITE(finding->message, "After %s steps, %s was still looping.", grouped(launch_step_limit(launch)).text,
              thread.text);
    else
        WRITE(finding->message, "At a barrier or a warp-wide call, %s waits for threads that will never join it.",
              thread.text);
    APPEND(finding->message, " The launch was stopped there, so the counts are partial.");
}

static void add_faults(Symptoms *symptoms, const Launch *launch, const Trace *trace, Fault fault, uint32_t buffer)
{
    const Offence *offence = &trace->tally.buffers[buffer].faults[fault];
    Symptom *symptom = add_offence(symptoms, launch, offence, &fault_wordings[fault], buffer);
    if (!symptom) return;
    symptom->fault = fault;
    // What else was hit takes a closer look to tell.
    if (buffer != NO_BUFFER) APPEND(symptom->finding.fact, " %s", launch->buffers[buffer].name);
}

static bool must_have_no_gaps(const Launch *launch, const Trace *trace, uint32_t buffer)
{
    const uint32_t *touched = trace->tally.touched;
    bool only_atomics = (touched[ACCESS_ATOMIC] & ~touched[ACCESS_STORE]) >> buffer & 1;
    return launch->buffers[buffer].must_be_filled && !only_atomics;
}

static Phrase range_words(char axis, uint32_t first, uint32_t last)
{
    return first == last ? phrase("%c = %u", axis, first) : phrase("%c from %u to %u", axis, first, last);
}

static void add_marks(Symptoms *symptoms, const Launch *launch, const Trace *trace, Mark mark, uint32_t buffer)
{
    const Region *region = &trace->buffers[buffer].marked[mark];
    const Wording *wording = &mark_wordings[mark];
    // Threads that never ran might have written anything.
    if ((mark == MARK_UNWRITTEN || mark == MARK_MISMATCH) && !trace_is_complete(trace)) return;
    if (!region->count || (mark == MARK_UNWRITTEN && !must_have_no_gaps(launch, trace, buffer))) return;
    Symptom *symptom = symptoms_add(symptoms, launch, wording->kind, buffer);
    if (!symptom) return;
    Finding *finding = &symptom->finding;
    const Shape *shape = &launch->buffers[buffer].shape;
    finding->located = shape_position(shape, (int64_t)region->first, &finding->pixel);
    WRITE(finding->fact, "%s of %s %s %s", counted(region->count, "element").text, finding->buffer,
          region->count == 1 ? "is" : "are", wording->verb);
    WRITE(finding->message, "%s ", wording->rest);
    if (region->count == 1)
        APPEND(finding->message, "%s, in pixel (%u,%u).",
               element_words(launch, &launch->buffers[buffer], (int64_t)region->first).text, region->left, region->top);
    else if (region->count == shape_elements(shape))
        APPEND(finding->message, "each element of %s.", finding->buffer);
    else
        APPEND(finding->message, "%s of the %s of %s, at %s and %s.", grouped(region->count).text,
               counted(shape_elements(shape), "element").text, finding->buffer,
               range_words('x', region->left, region->right).text, range_words('y', region->top, region->bottom).text);
    WRITE(finding->fix, "%s", wording->fix);
}

static void add_idle(Symptoms *symptoms, const Launch *launch, const Trace *trace)
{
    uint64_t blocks = dim3_volume(launch->grid), idle = blocks - trace->tally.storing_blocks;
    if (idle * 4 <= blocks || !trace_is_complete(trace)) return;
    Finding *finding = &symptoms_add(symptoms, launch, KIND_IDLE, NO_BUFFER)->finding;
    WRITE(finding->fact, "%s of %s store%s nothing", grouped(idle).text, counted(blocks, "block").text,
          idle == 1 ? "s" : "");
    WRITE(finding->message, "The launch is %s, and in %s of the blocks no thread writes to a buffer.",
          launch_words(launch).text, grouped(idle).text);
    WRITE(finding->fix, "Launch only the blocks that have work. The grid counts blocks, not threads: (n + block - 1) / "
                        "block along each axis.");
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
    for (Mark mark = 0; mark < COUNT_OF(mark_wordings); mark++)
        for (uint32_t buffer = 0; buffer < launch->buffer_count; buffer++)
            add_marks(symptoms, launch, trace, mark, buffer);
    add_idle(symptoms, launch, trace);
}
