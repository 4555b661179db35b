#include "cuda/capture/journal.h"

#include <stdlib.h>

#include "cuda/analyse/analyse.h"
#include "cuda/analyse/program_premises.h"

uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3 + 1;
    return hash;
}

static void drop_contents(Launch *launch)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        blob_release(launch->buffers[i].contents);
        launch->buffers[i].contents = NULL;
    }
    while (launch->variable_count) blob_release(launch->variables[--launch->variable_count].contents);
}

void journal_let_go(Record *record)
{
    // Once only the recording holds it, it will not be diagnosed again.
    if (record && record->references == 2 && record->kept && !record->viewable) drop_contents(&record->launch);
    record_release(record);
}

// The same for launches of one kernel, from one line, that go wrong in the same ways.
static uint64_t family_of(const Record *record)
{
    uint64_t hash = HASH_MORE(HASH_MORE(0, record->launch.kernel->id), record->made_at.line);
    for (uint32_t i = 0; i <= record->launch.buffer_count; i++) {
        uint32_t bits = record_troubles(record, i < record->launch.buffer_count ? i : NO_BUFFER);
        hash = HASH_MORE(hash, bits);
    }
    return hash;
}

// The same for launches that would get the same diagnosis.
static uint64_t outcome_of(const Record *record)
{
    const Launch *launch = &record->launch;
    const Tally *tally = &record->trace.tally;
    uint64_t hash = HASH_MORE(HASH_MORE(record->family, launch->grid), launch->block);
    hash = HASH_MORE(HASH_MORE(HASH_MORE(hash, tally->loads), tally->stores), tally->storing_blocks);
    hash = HASH_MORE(HASH_MORE(hash, tally->stops), tally->buffers[NO_BUFFER].faults);
    if (record_is_faulty(record)) hash = hash_more(hash, launch->arguments, launch->kernel->parameter_bytes);
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        const Shape *shape = &launch->buffers[i].shape;
        const Holes *holes = &record->program.holes[i];
        const uint64_t facts[] = {shape->width, shape->height,    shape_pitch(shape),
                                  holes->count, holes->undefined, holes->first};
        hash = HASH_MORE(HASH_MORE(hash, facts), tally->buffers[i].faults);
        for (int mark = 0; mark < MARK_COUNT; mark++)
            hash = HASH_MORE(hash, record->trace.buffers[i].marked[mark].count);
    }
    return hash;
}

static bool has_like_holes(const Record *a, const Record *b)
{
    for (uint32_t i = 0; i < b->launch.buffer_count; i++)
        if ((b->program.holes[i].count && !a->program.holes[i].count) ||
            (b->program.holes[i].undefined && !a->program.holes[i].undefined))
            return false;
    return true;
}

// The latest kept launch that can stand for this one, or NULL.
static Record *relative_of(const Journal *journal, const Record *record, bool holes_too)
{
    for (size_t i = journal->recording->records->len; i--;) {
        Record *kept = recording_record(journal->recording, i);
        if (kept->family == record->family && (!holes_too || has_like_holes(kept, record))) return kept;
    }
    return NULL;
}

static bool give_diagnosis(const Journal *journal, Record *record, Error *error)
{
    program_premises_prepare(record);
    record->outcome = outcome_of(record);
    for (size_t i = journal->recording->records->len; i--;) {
        const Record *kept = recording_record(journal->recording, i);
        if (kept == record || kept->outcome != record->outcome) continue;
        record->diagnosis = kept->diagnosis;
        record->diagnosed = true;
        return true;
    }
    record->diagnosed = false;
    return analyse(record, NULL, &(DiagnosisOptions){.allowed = journal->options->allowed}, error);
}

static bool is_held(const Recording *recording, const Blob *contents)
{
    for (size_t i = recording->records->len; i--;) {
        const Record *kept = recording_record(recording, i);
        for (uint32_t k = 0; kept->viewable && k < kept->launch.buffer_count; k++)
            if (kept->launch.buffers[k].contents == contents) return true;
    }
    return false;
}

// Launches unlike any before may use as much again, so that a long loop does not crowd out what follows it.
static void decide_viewable(Journal *journal, Record *record, bool favoured)
{
    uint64_t bytes = 0, limit = LIMIT_KEPT_BYTES * (relative_of(journal, record, true) ? 1 : 2);
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) {
        const Blob *contents = record->launch.buffers[i].contents;
        if (contents && !is_held(journal->recording, contents)) bytes += contents->size;
    }
    for (uint32_t i = 0; i < record->launch.variable_count; i++) bytes += record->launch.variables[i].contents->size;
    record->viewable = journal->options->for_viewing && (favoured || journal->kept_bytes + bytes <= limit);
    if (record->viewable) journal->kept_bytes += bytes;
}

static bool keep(Journal *journal, Record *record, bool favoured, Error *error)
{
    if (!give_diagnosis(journal, record, error)) return false;
    decide_viewable(journal, record,
                    favoured || (diagnosis_has_error(&record->diagnosis) && !recording_has_error(journal->recording)));
    g_ptr_array_add(journal->recording->records, record);
    record_retain(record)->kept = true;
    return true;
}

// For a launch that was counted among another's repeats.
static bool keep_after_all(Journal *journal, Record *record, bool favoured, Error *error)
{
    for (size_t i = journal->recording->records->len; i--;) {
        Record *kept = recording_record(journal->recording, i);
        if (kept->family != record->family || !kept->repeats) continue;
        kept->repeats--;
        break;
    }
    return keep(journal, record, favoured, error);
}

// However many kinds of launch there are, the first error is never lost.
static bool has_room(const Journal *journal, bool may_be_error)
{
    return journal->recording->records->len < (size_t)2 * LIMIT_LISTED_LAUNCHES ||
           (may_be_error && !recording_has_error(journal->recording));
}

bool journal_add(Journal *journal, Record *record, Error *error)
{
    record->number = ++journal->recording->launches;
    record->family = family_of(record);
    journal_let_go(journal->latest);
    journal->latest = record_retain(record);

    bool wanted = record->number == MAX(journal->options->wanted_launch, 1);
    if (wanted || record->number <= LIMIT_LISTED_LAUNCHES) return keep(journal, record, wanted, error);
    Record *relative = relative_of(journal, record, false);
    if (relative) relative->repeats++;
    return relative || !has_room(journal, record_is_faulty(record)) || keep(journal, record, false, error);
}

bool journal_revise(Journal *journal, Record *record, Error *error)
{
    if (record->kept) return give_diagnosis(journal, record, error);
    return relative_of(journal, record, true) || !has_room(journal, true) ||
           keep_after_all(journal, record, false, error);
}

static int by_number(const void *left, const void *right)
{
    uint64_t a = (*(Record *const *)left)->number, b = (*(Record *const *)right)->number;
    return (a > b) - (a < b);
}

// The one that the first finding is about; otherwise the largest that is written, or failing that the largest.
static uint32_t main_buffer(const Record *record)
{
    const Launch *launch = &record->launch;
    uint32_t written = tally_written(&record->trace.tally), best = 0;
    const Diagnosis *diagnosis = &record->diagnosis;
    uint32_t blamed = diagnosis->finding_count ? launch_buffer_named(launch, diagnosis->findings[0].buffer) : NO_BUFFER;
    if (blamed != NO_BUFFER && (written >> blamed & 1)) return blamed;
    for (uint32_t i = 1; i < launch->buffer_count; i++) {
        int more_written = (int)(written >> i & 1) - (int)(written >> best & 1);
        if (more_written > 0 ||
            (!more_written && shape_bytes(&launch->buffers[i].shape) > shape_bytes(&launch->buffers[best].shape)))
            best = i;
    }
    return best;
}

bool journal_close(Journal *journal, Error *error)
{
    Record *last = journal->latest;
    bool closed = !last || last->kept || keep_after_all(journal, last, true, error);
    if (last) last->viewable = journal->options->for_viewing;
    journal_let_go(last);
    journal->latest = NULL;
    g_ptr_array_sort(journal->recording->records, by_number);
    for (size_t i = 0; i < journal->recording->records->len; i++) {
        Record *record = recording_record(journal->recording, i);
        record->output = main_buffer(record);
    }
    return closed;
}
