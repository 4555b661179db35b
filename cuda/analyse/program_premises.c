#include "cuda/analyse/program_premises.h"

#include <stdio.h>
#include <string.h>

#include "cuda/base/span.h"
#include "cuda/base/text.h"

static bool has_bit(uint32_t bits, uint32_t buffer)
{
    return buffer != NO_BUFFER && (bits >> buffer & 1);
}

// Then the launch alone accounts for them, and its indexing can say why.
static bool left_just_these_holes(const Record *record, uint32_t buffer)
{
    uint64_t count = record->program.holes[buffer].count;
    return count && count == record->trace.buffers[buffer].marked[MARK_UNWRITTEN].count;
}

static void add_plain_holes(Record *record, uint32_t index)
{
    Diagnosis *diagnosis = &record->diagnosis;
    if (diagnosis->finding_count == DIAGNOSIS_MAX_FINDINGS) return;
    const Buffer *buffer = &record->launch.buffers[index];
    const Holes *holes = &record->program.holes[index];
    Finding *finding = &diagnosis->findings[diagnosis->finding_count++];
    *finding = (Finding){.kind = KIND_UNWRITTEN};
    finding->located = shape_position(&buffer->shape, (int64_t)holes->first, &finding->pixel);
    snprintf(finding->buffer, sizeof finding->buffer, "%s", buffer->name);
    snprintf(finding->fact, sizeof finding->fact, "no launch writes %s element%s of %s", grouped(holes->count).text,
             plural(holes->count), buffer->name);
    snprintf(finding->message, sizeof finding->message,
             "The first is element %s, and this launch is the last to store to %s.",
             grouped(holes->first / element_size(buffer->shape.type)).text, buffer->name);
    snprintf(finding->fix, sizeof finding->fix,
             "Make the launches cover all that is read back, or read back only what they write.");
}

static void weigh_holes(Finding *finding, const Holes *holes)
{
    char *message = finding->message;
    finding->severity = holes->undefined ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (!holes->undefined) {
        text_append(message, sizeof finding->message,
                    " They keep what the host put there, which may be what you meant.");
        return;
    }
    text_append(message, sizeof finding->message, " Nothing ever gave %s a value, yet ",
                holes->undefined == holes->count ? "them" : "some of them");
    if (holes->copy_line)
        text_append(message, sizeof finding->message, "line %u copies them back.", holes->copy_line);
    else
        text_append(message, sizeof finding->message, "they are copied back.");
}

static void withdraw_cause(Finding *finding, const char *message)
{
    finding->cause = CAUSE_UNKNOWN;
    finding->fix[0] = '\0';
    snprintf(finding->message, sizeof finding->message, "%s", message);
}

// A volume has been taken for one tall image, so its height and rows say nothing of what the launch should cover.
static bool misreads_volume(const Launch *launch, const Finding *finding, const Shape *shape)
{
    bool about_extents = finding->cause == CAUSE_SWAPPED_EXTENTS || finding->cause == CAUSE_GRID_TOO_SMALL ||
                         finding->cause == CAUSE_WRONG_ROW_STRIDE;
    return about_extents && (launch->grid.z > 1 || launch->block.z > 1) && shape->channels == 1;
}

static void own_up_to_shape(Finding *finding, const Shape *shape)
{
    // Such padding may as well be a border that the kernel is right to use.
    if (finding->kind == KIND_PADDING && finding->severity == SEVERITY_ERROR) finding->severity = SEVERITY_WARNING;
    bool rests_on_shape =
        finding->cause != CAUSE_UNKNOWN || finding->kind == KIND_PADDING || finding->kind == KIND_UNCOALESCED;
    if (rests_on_shape && !finding->symptom)
        text_append(finding->message, sizeof finding->message,
                    " This assumes that %s is %ux%u; if not, say so with --buffer %s:WxH.", finding->buffer,
                    shape->width, shape->height, finding->buffer);
}

// Errors first again, and otherwise in the same order.
static void reorder(Diagnosis *diagnosis)
{
    Finding *findings = diagnosis->findings;
    for (uint32_t i = 1; i < diagnosis->finding_count; i++)
        for (uint32_t k = i; k && findings[k].severity < findings[k - 1].severity; k--) {
            Finding milder = findings[k - 1];
            bool follows = findings[k].symptom;
            findings[k - 1] = findings[k];
            findings[k - 1].symptom = follows && milder.symptom;
            if (follows && !milder.symptom) { // it takes the root's place, and so must explain the mistake
                memcpy(findings[k - 1].message, milder.message, sizeof milder.message);
                memcpy(findings[k - 1].fix, milder.fix, sizeof milder.fix);
                milder.message[0] = '\0';
            }
            milder.symptom = milder.symptom || follows;
            findings[k] = milder;
        }
}

static bool is_excused(const Record *record, FindingKind kind)
{
    // Thrust and CUB race on purpose, and choose their own launches. Only what they are given can be wrong.
    const char *name = record->launch.kernel->name;
    if (starts_with(name, "cub::") || starts_with(name, "thrust::"))
        return kind != KIND_OUT_OF_BOUNDS && kind != KIND_UNWRITTEN;

    // A kernel that only prints, or keeps its results in __device__ variables, is not idle.
    const Tally *tally = &record->trace.tally;
    bool works_elsewhere = tally->prints || (tally->touched[ACCESS_STORE] | tally->touched[ACCESS_ATOMIC]) >> NO_BUFFER;
    return kind == KIND_IDLE && (works_elsewhere || !tally->storing_blocks);
}

static void drop_excused(Record *record)
{
    Diagnosis *diagnosis = &record->diagnosis;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < diagnosis->finding_count; i++)
        if (!is_excused(record, diagnosis->findings[i].kind)) diagnosis->findings[kept++] = diagnosis->findings[i];
    diagnosis->finding_count = kept;
}

void program_premises_prepare(Record *record)
{
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        record->launch.buffers[i].must_be_filled = left_just_these_holes(record, i);
}

void program_premises_apply(Record *record, uint32_t allowed)
{
    Launch *launch = &record->launch;
    Diagnosis *diagnosis = &record->diagnosis;
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (record->program.holes[i].count && !launch->buffers[i].must_be_filled) add_plain_holes(record, i);

    for (uint32_t i = 0; i < diagnosis->finding_count; i++) {
        Finding *finding = &diagnosis->findings[i];
        uint32_t buffer = launch_buffer_named(launch, finding->buffer);
        if (finding->kind == KIND_OUT_OF_BOUNDS && buffer == NO_BUFFER && record->program.bad_pointers)
            withdraw_cause(finding, "The pointer that they follow is not to live device memory.");
        if (buffer == NO_BUFFER) continue;
        if (has_bit(record->program.assumed, buffer) &&
            misreads_volume(launch, finding, &launch->buffers[buffer].shape))
            withdraw_cause(finding, "The launch is three-dimensional, and no cause is named for a volume.");
        if (finding->kind == KIND_UNWRITTEN) weigh_holes(finding, &record->program.holes[buffer]);
        if (finding->kind == KIND_OUT_OF_BOUNDS && has_bit(record->program.too_small, buffer))
            withdraw_cause(finding, "The allocation is too small for this launch.");
        if (has_bit(record->program.assumed, buffer)) own_up_to_shape(finding, &launch->buffers[buffer].shape);
        if (allowed >> finding->kind & 1) finding->severity = SEVERITY_NOTE;
    }
    drop_excused(record);
    reorder(diagnosis);
}
