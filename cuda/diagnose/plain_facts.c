#include <inttypes.h>
#include <stdlib.h>

#include "cuda/diagnose/rules.h"

const Variable *variable_of(const Kernel *kernel, const Hit *hit)
{
    for (const Variable *variable = kernel->variables; variable < kernel->variables + kernel->variable_count;
         variable++) {
        Space space = kernel->instructions[hit->instruction].space;
        unsigned bits = variable->space == SPACE_GLOBAL ? WINDOW_BITS : SMALL_WINDOW_BITS;
        if (variable->address >> bits == (uint64_t)hit->offset >> bits &&
            (space == SPACE_GENERIC || space == variable->space))
            return variable;
    }
    return NULL;
}

static const char *verb_of(const Hit *hit)
{
    return hit->load ? "loads" : "stores";
}

static Phrase variable_words(const Variable *variable)
{
    static const char *const spaces[] = {
        [SPACE_GLOBAL] = "__device__", [SPACE_SHARED] = "__shared__", [SPACE_CONST] = "__constant__"};
    if (variable->space == SPACE_PARAM) return phrase("the kernel's parameters");
    // The compiler pools these, and their names are gone.
    if (variable->space == SPACE_LOCAL) return phrase("the thread's local arrays");
    return phrase("%s %s", spaces[variable->space], variable->name);
}

static void describe_variable(const Launch *launch, const Variable *variable, const Hit *hit, Finding *finding)
{
    Phrase name = variable_words(variable);
    int64_t offset = hit->offset - (int64_t)variable->address;
    APPEND(finding->fact, " %s", name.text);
    WRITE(finding->message, "The first is %s, which %s %s at byte %" PRId64 " of %s (%s long).",
          thread_words(launch, hit->thread).text, verb_of(hit), counted(hit->size, "byte").text, offset, name.text,
          counted(variable_size(launch, variable), "byte").text);
    if (hit->fault == FAULT_MISALIGNED) return;
    WRITE(finding->fix, "Keep the index from 0 to one less than the array's length, or declare it larger.");
    if (variable->dynamic && offset >= 0)
        WRITE(finding->fix, "Give the launch more dynamic shared memory: the third value in <<<grid, block, bytes>>>, "
                            "or --shared. It counts bytes, not elements.");
    else if (variable->space == SPACE_SHARED)
        APPEND(finding->fix, " It must suit the launch's blocks, which have %s threads.",
               size_words(launch->block).text);
}

static void describe_pointer(const Launch *launch, const Hit *hit, Finding *finding)
{
    bool null = (uint64_t)hit->offset + UINT32_MAX < 2ULL * UINT32_MAX;
    APPEND(finding->fact, " all buffers, through a %s pointer", null ? "null" : "wild");
    WRITE(finding->message, "The first is %s, which %s at address 0x%" PRIx64 ". ",
          thread_words(launch, hit->thread).text, verb_of(hit), (uint64_t)hit->offset);
    if (null) {
        APPEND(finding->message, "That is a null pointer plus an index, or a number taken for a pointer.");
        WRITE(finding->fix, "Pass a device buffer for that pointer, and check the order of the arguments.");
    } else {
        APPEND(finding->message, "No buffer lies anywhere near that.");
        WRITE(finding->fix, "Check that the pointer comes from cudaMalloc and not from host memory, and that the index "
                            "is initialised and does not overflow.");
    }
}

static void describe_access(const Evidence *evidence, Symptom *symptom, const Hit *hit)
{
    const Launch *launch = evidence->sample.launch;
    const Buffer *buffer = &launch->buffers[hit->buffer];
    const Shape *shape = &buffer->shape;
    Finding *finding = &symptom->finding;
    WRITE(finding->message, "The first is %s, which %s %s", thread_words(launch, hit->thread).text, verb_of(hit),
          element_words(launch, buffer, hit->offset).text);
    if (hit->fault == FAULT_MISALIGNED)
        APPEND(finding->message,
               " as one value of %u bytes. That must start at a multiple of %u bytes, and starts at %" PRId64 ".",
               hit->size, hit->size, hit->offset);
    else if (finding->kind == KIND_PADDING)
        APPEND(finding->message, ", at byte %" PRIu64 " of a %s whose data ends at %" PRIu64 ".",
               (uint64_t)hit->offset % shape_pitch(shape), line_word(shape), shape_line_bytes(shape));
    else
        APPEND(finding->message, "%s; %s has %s.",
               hit->size > pointer_unit(launch, buffer) ? phrase(" (%u bytes)", hit->size).text : "", buffer->name,
               step_words(launch, buffer, (int64_t)shape_bytes(shape)).text);
    const Walk *walk = evidence_main_walk(evidence, hit->buffer, hit->load);
    if (finding->kind != KIND_OUT_OF_BOUNDS || !walk) return;
    if (walk->along.unit < 0 || walk->across.unit < 0)
        WRITE(finding->fix,
              "The index runs backwards: the mirror of x is width - 1 - x, and that of y is height - 1 - y.");
    else if (walk->form == FORM_IRREGULAR)
        WRITE(finding->fix, "A test of the thread's own place does not cover an index that is computed or read from "
                            "data. Test or clamp that index before the access.");
    else if (walk->pattern->origin && !walk->spreads)
        WRITE(finding->fix,
              "The whole index is shifted: thread 0 starts at %s. Take the shift out, or leave out the threads that it "
              "carries past the edge.",
              element_words(launch, buffer, walk->pattern->origin).text);
}

// The pixel that a thread is meant for, even past the edge.
static void locate_thread(const Evidence *evidence, Symptom *symptom)
{
    const Launch *launch = evidence->sample.launch;
    Placement placement = evidence_placement(evidence);
    ThreadPlace place = launch_place(launch, culprit_thread(symptom->culprit));
    uint32_t x = place.block.x * launch->block.x + place.thread.x, y = place.block.y * launch->block.y + place.thread.y;
    symptom->finding.located = placement.known;
    symptom->finding.pixel = placement.swapped ? (Position){y, x, 0, 0} : (Position){x, y, 0, 0};
}

// The width of the frame that the gaps make around the image, or 0.
static uint32_t border_width(const Shape *shape, uint64_t gaps)
{
    for (uint32_t border = 1; 2 * border < MIN(shape->width, shape->height) && border <= 64; border++)
        if (gaps == shape_elements(shape) -
                        (uint64_t)(shape->width - 2 * border) * (shape->height - 2 * border) * shape->channels)
            return border;
    return 0;
}

static void describe_gaps(const Evidence *evidence, Symptom *symptom)
{
    const Buffer *buffer = &evidence->sample.launch->buffers[symptom->buffer];
    const Shape *shape = &buffer->shape;
    const Region *gaps = &evidence->sample.trace->buffers[symptom->buffer].marked[MARK_UNWRITTEN];
    const Walk *walk = evidence_main_walk(evidence, symptom->buffer, false);
    Finding *finding = &symptom->finding;
    uint64_t pixels = (uint64_t)shape->width * shape->height;
    uint32_t columns = gaps->right - gaps->left + 1, rows = gaps->bottom - gaps->top + 1,
             border = border_width(shape, gaps->count);
    bool everywhere = columns == shape->width && rows == shape->height;
    if (gaps->count == shape_elements(shape)) {
        WRITE(finding->message, "No thread writes anything to %s.", buffer->name);
        WRITE(finding->fix,
              "Check the order of the arguments, so that the kernel's result goes to %s, and that the sizes it is "
              "given let threads past its tests.",
              buffer->name);
    } else if (everywhere && gaps->count % pixels == 0 && walk && walk->run < walk->frame.pixel) {
        WRITE(finding->message,
              "Every pixel of %s lacks %s of its %u channels; the first that no thread writes is channel %u.",
              buffer->name, grouped(gaps->count / pixels).text, shape->channels, finding->pixel.channel);
        WRITE(finding->fix, "Write every channel, alpha too. If the others are meant to stay, pass --allow unwritten.");
    } else if (everywhere && border) {
        WRITE(finding->message,
              "No thread writes the border of %s, %s wide on each side, so it keeps whatever it held.", buffer->name,
              counted(border, "pixel").text);
        WRITE(finding->fix, "Give the border a value too: clamp the neighbours' coordinates instead of skipping those "
                            "threads. If it is meant to stay, pass --allow unwritten.");
    } else if (everywhere && gaps->first &&
               gaps->count == (uint64_t)(shape->width + shape->height - 1) * shape->channels &&
               finding->pixel.x + 1 == shape->width) {
        WRITE(finding->fix, "As many are missing as the last row and column hold. Check for a test that stops one "
                            "early, such as x < width - 1. If the gaps are meant, pass --allow unwritten.");
    } else if (walk && walk->form == FORM_LINES && gaps->right + 1 == shape->width &&
               walk->run > columns * walk->frame.pixel && walk->run <= walk->along.unit) {
        WRITE(finding->message,
              "No thread writes the last %s of %s. Each thread takes %" PRId64
              " pixels at once, and the width, %u, is no multiple of that.",
              columns == 1 ? "column" : counted(columns, "column").text, buffer->name, walk->run / walk->frame.pixel,
              shape->width);
        WRITE(finding->fix, "Let the thread that meets the edge finish the row one pixel at a time.");
    }
}

static void describe_clash(const Evidence *evidence, Symptom *symptom)
{
    const Walk *walk = evidence_main_walk(evidence, symptom->buffer, false);
    if (!walk || !evidence_counterpart(evidence, walk->pattern->hits.items)) return;
    APPEND(symptom->finding.message, " Each reads the old value and writes back its own result, so updates get lost.");
    WRITE(symptom->finding.fix,
          "Make the update in one step with an atomic, such as atomicAdd(&%s[i], value), or give each element to one "
          "thread.",
          symptom->finding.buffer);
}

void plain_facts(const Evidence *evidence, Symptom *symptom)
{
    const Launch *launch = evidence->sample.launch;
    Finding *finding = &symptom->finding;
    const Hit *hit = symptom->fault == FAULT_NONE ? NULL : evidence_culprit_hit(evidence, symptom);
    if (symptom->culprit) locate_thread(evidence, symptom);
    if (symptom->buffer == NO_BUFFER) {
        const Variable *variable = hit ? variable_of(launch->kernel, hit) : NULL;
        if (variable)
            describe_variable(launch, variable, hit, finding);
        else if (hit)
            describe_pointer(launch, hit, finding);
        else if (symptom->fault != FAULT_NONE)
            APPEND(finding->fact, " memory that is no buffer's");
        return;
    }
    if (hit) describe_access(evidence, symptom, hit);
    const Walk *writes = evidence_main_walk(evidence, symptom->buffer, false);
    if (!symptom->culprit && writes) finding->source = evidence_source(evidence, writes->pattern->instruction);
    if (finding->kind == KIND_UNWRITTEN) describe_gaps(evidence, symptom);
    if (finding->kind == KIND_CONTESTED) describe_clash(evidence, symptom);
}
