// The first launches are all kept and diagnosed. After them, a launch is kept only if it is the first of its family:
// those of one kernel, from one line, that go wrong in the same ways. The rest are counted as repeats. A kept launch
// takes over an earlier one's diagnosis if everything that a diagnosis reads is the same in both.
#include "cuda/capture/device/journal.h"

#include <string.h>

#include "cuda/analyse/analyse.h"
#include "cuda/analyse/program_premises.h"
#include "cuda/base/revisions.h"

typedef struct {
    const Kernel *kernel;
    HostLine made_at;
    uint32_t troubles[LIMIT_BUFFERS + 1];
    uint32_t missed_regions; // a bit for each buffer
    uint64_t raised;         // a sum over what the checks found
} LaunchFamily;

typedef struct {
    Record *record; // the recording's
    LaunchFamily family;
    GBytes *diagnosis_key;
} JournalEntry;

static void clear_entry(void *entry)
{
    g_bytes_unref(((JournalEntry *)entry)->diagnosis_key);
}

void journal_init(Journal *journal, const DeviceOptions *options, Recording *recording)
{
    *journal = (Journal){.options = options, .recording = recording};
    journal->entries = g_array_new(FALSE, FALSE, sizeof(JournalEntry));
    g_array_set_clear_func(journal->entries, clear_entry);
}

void journal_release(Journal *journal)
{
    journal_let_go(journal->latest);
    g_array_unref(journal->entries);
    steering_cache_release(&journal->steering);
}

static JournalEntry *entry_at(const Journal *journal, size_t index)
{
    return &g_array_index(journal->entries, JournalEntry, index);
}

// Just those are diagnosed.
static bool is_kept(const Record *record)
{
    return record->diagnosed;
}

static void drop_contents(Launch *launch)
{
    for (uint32_t i = 0; i < launch->buffer_count; i++) {
        g_clear_pointer(&launch->buffers[i].contents, blob_release);
        g_clear_pointer(&launch->buffers[i].unset, blob_release);
    }
    while (launch->variable_count) blob_release(launch->variables[--launch->variable_count].contents);
}

void journal_let_go(Record *record)
{
    // Once only the recording holds it, it will not be diagnosed again.
    if (record && record->references == 2 && is_kept(record) && !record->viewable) drop_contents(&record->launch);
    record_release(record);
}

static uint64_t hash_finding(const Finding *finding)
{
    const uint64_t facts[] = {finding->kind, finding->severity, finding->source.line, finding->other.line,
                              g_str_hash(finding->buffer ? finding->buffer : "")};
    uint64_t hash = 1;
    for (size_t i = 0; i < COUNT_OF(facts); i++) hash = (hash ^ facts[i]) * 0x100000001b3;
    return hash;
}

static LaunchFamily family_of(const Record *record)
{
    LaunchFamily family = {.kernel = record->launch.kernel, .made_at = record->made_at};
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) family.troubles[i] = record_troubles(record, i);
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        family.missed_regions |= (uint32_t)region_is_missed(&record->program.regions[i]) << i;
    family.troubles[NO_BUFFER] = record_troubles(record, NO_BUFFER);
    for (size_t i = 0; i < record_raised_count(record); i++) family.raised += hash_finding(record_raised(record, i));
    return family;
}

static bool families_equal(const LaunchFamily *a, const LaunchFamily *b)
{
    return a->kernel == b->kernel && a->made_at.line == b->made_at.line && a->made_at.path == b->made_at.path &&
           a->raised == b->raised && a->missed_regions == b->missed_regions &&
           memcmp(a->troubles, b->troubles, sizeof a->troubles) == 0;
}

static void append_buffer(const Record *record, uint32_t index, GByteArray *key)
{
    const Buffer *buffer = &record->launch.buffers[index];
    const Shape *shape = &buffer->shape;
    const Holes *holes = &record->program.holes[index];
    const uint64_t facts[] = {shape->type,           shape->layout,       shape->width,       shape->height,
                              shape->depth,          shape->channels,     shape_pitch(shape), holes->count,
                              holes->first,          holes->undefined,    holes->reader_line, holes->stale,
                              holes->read_by_launch, holes->grid_is_short};
    KEY_APPEND(key, facts);
    const UnsetOrigin *origin = &record->program.origins[index];
    const uint64_t unset[] = {
        origin->known,        origin->wholly, origin->allocated_line, origin->writer_line, (uintptr_t)origin->writer,
        buffer->parts != NULL};
    KEY_APPEND(key, unset);
    KEY_APPEND(key, record->program.regions[index]);
    g_byte_array_append(key, (const guint8 *)buffer->name, (guint)strlen(buffer->name) + 1);
    // Some marks come of the values that were stored, which the accesses do not tell.
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        const Region *region = &record->trace.buffers[index].marked[mark];
        const uint64_t marked[] = {region->count, region->first, region->last};
        KEY_APPEND(key, marked);
    }
}

// Equal for launches that would get the same diagnosis. It names causes by any argument, so all of them count.
static GBytes *diagnosis_key_of(Journal *journal, const Record *record)
{
    GByteArray *key = g_byte_array_new();
    const uint32_t premises[] = {record->program.assumed, record->program.too_small, record->program.bad_pointers};
    KEY_APPEND(key, premises);
    steering_append_key(&journal->steering, &record->launch, true, key);
    for (uint32_t i = 0; i < record->launch.buffer_count; i++) append_buffer(record, i, key);
    const Blob *raised = record->trace.findings; // they tell of all that values and unset bytes have led to
    if (raised) g_byte_array_append(key, raised->data, (guint)raised->size);
    return g_byte_array_free_to_bytes(key);
}

static bool has_like_holes(const Record *a, const Record *b)
{
    for (uint32_t i = 0; i < b->launch.buffer_count; i++)
        if ((b->program.holes[i].count && !a->program.holes[i].count) ||
            (b->program.holes[i].undefined && !a->program.holes[i].undefined) ||
            b->program.holes[i].grid_is_short != a->program.holes[i].grid_is_short)
            return false;
    return true;
}

// The latest kept launch that can stand for this one, or NULL.
static Record *relative_of(const Journal *journal, const Record *record, bool holes_too)
{
    LaunchFamily family = family_of(record);
    for (size_t i = journal->entries->len; i--;) {
        const JournalEntry *kept = entry_at(journal, i);
        if (families_equal(&kept->family, &family) && (!holes_too || has_like_holes(kept->record, record)))
            return kept->record;
    }
    return NULL;
}

static bool give_diagnosis(Journal *journal, JournalEntry *entry, Error *error)
{
    Record *record = entry->record;
    g_clear_pointer(&entry->diagnosis_key, g_bytes_unref);
    program_premises_prepare(record);
    g_autoptr(GBytes) key = diagnosis_key_of(journal, record);
    record->diagnosed = false;
    for (size_t i = journal->entries->len; i-- && !record->diagnosed;) {
        const JournalEntry *kept = entry_at(journal, i);
        if (!kept->diagnosis_key || !g_bytes_equal(kept->diagnosis_key, key)) continue;
        record->diagnosis = kept->record->diagnosis;
        record->diagnosed = true;
    }
    if (!analyse(record, NULL, &(DiagnosisOptions){.allowed = journal->options->allowed}, error)) return false;
    entry->diagnosis_key = g_steal_pointer(&key);
    return true;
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
    if (!journal->options->for_viewing) limit = LIMIT_KEPT_BYTES / 8; // enough to try fixes on
    favoured &= journal->options->for_viewing || diagnosis_has_error(&record->diagnosis);
    record->viewable = favoured || journal->kept_bytes + bytes <= limit;
    if (record->viewable) journal->kept_bytes += bytes;
}

// Those who look at a recording know nothing of blobs that are on the GPU.
static bool bring_home(const Record *record, Error *error)
{
    for (uint32_t i = 0; i < record->launch.buffer_count; i++)
        if (!blob_bring_home(record->launch.buffers[i].contents, error)) return false;
    return true;
}

static bool keep(Journal *journal, Record *record, bool favoured, Error *error)
{
    JournalEntry entry = {record, family_of(record), NULL};
    if (!give_diagnosis(journal, &entry, error)) return false;
    decide_viewable(journal, record,
                    favoured || (diagnosis_has_error(&record->diagnosis) && !recording_has_error(journal->recording)));
    g_ptr_array_add(journal->recording->records, record_retain(record));
    g_array_append_val(journal->entries, entry);
    return !record->viewable || bring_home(record, error);
}

// For a launch that was counted among another's repeats.
static bool keep_after_all(Journal *journal, Record *record, bool favoured, Error *error)
{
    LaunchFamily family = family_of(record);
    for (size_t i = journal->entries->len; i--;) {
        const JournalEntry *kept = entry_at(journal, i);
        if (!families_equal(&kept->family, &family) || !kept->record->repeats) continue;
        kept->record->repeats--;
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
    for (size_t i = journal->entries->len; i--;)
        if (entry_at(journal, i)->record == record) return give_diagnosis(journal, entry_at(journal, i), error);
    return relative_of(journal, record, true) || !has_room(journal, true) ||
           keep_after_all(journal, record, false, error);
}

static int by_number(const void *left, const void *right)
{
    uint64_t a = (*(Record *const *)left)->number, b = (*(Record *const *)right)->number;
    return (a > b) - (a < b);
}

// Pixels of many channels are rather a struct for each thread, such as a random generator's state.
static uint64_t picture_bytes(const Shape *shape)
{
    return shape->channels > 4 && shape->layout == LAYOUT_ROWS ? shape_elements(shape) / shape->channels
                                                               : shape_bytes(shape);
}

// The one that the first finding is about; otherwise the largest picture that is written, or failing that the largest.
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
            (!more_written && picture_bytes(&launch->buffers[i].shape) > picture_bytes(&launch->buffers[best].shape)))
            best = i;
    }
    return best;
}

bool journal_close(Journal *journal, Error *error)
{
    Record *last = journal->latest;
    bool closed = !last || is_kept(last) || keep_after_all(journal, last, true, error);
    if (last) last->viewable = true;
    journal_let_go(last);
    journal->latest = NULL;
    g_ptr_array_sort(journal->recording->records, by_number);
    for (size_t i = 0; i < journal->recording->records->len; i++) {
        Record *record = recording_record(journal->recording, i);
        record->output = main_buffer(record);
        closed = closed && bring_home(record, error);
    }
    return closed;
}
