// Launches and what came of them. A whole program makes many; a kernel alone is a recording of one.
#pragma once

#include "cuda/analyse/premises.h"
#include "cuda/analyse/size_condition.h"
#include "cuda/base/architecture.h"
#include "cuda/diagnose/diagnosis.h"

// A place in the host code.
typedef struct {
    const char *path;   // interned; NULL where unknown
    const char *source; // that file's text, which the Recording holds; or NULL
    uint32_t line;
} HostLine;

// A kernel whose results another's are expected to equal (reference.h).
typedef struct {
    struct Record *record;           // NULL where there is none, and once it has run
    const char *command;             // that checks it alone; interned
    uint32_t results[LIMIT_BUFFERS]; // for each of the other's buffers, the one of its own to compare, or NO_BUFFER
    bool allows_rounding;            // in place of the buffers' tolerances
    bool is_optional;                // if it has a fault, nothing is compared
} Reference;

// One launch. Its maker fills in the first part, and analyse() the trace and the diagnosis. Threads may share a record,
// as long as none reads a part that is still to be filled in.
typedef struct Record {
    atomic_uint references;
    Launch launch;
    Blob *source;    // the text of the kernel's files[0]; may be NULL
    uint32_t output; // the buffer to show first
    bool of_program; // which of the two premises hold
    ProgramPremises program;
    KernelPremises alone;
    Reference reference;

    bool traced, diagnosed;
    Trace trace;
    struct Record *unoptimised; // the same launch of a -G compile, where that shows more (unoptimised.h); or NULL
    Diagnosis diagnosis;
    SizeSurvey sizes; // for a kernel alone, once other sizes have been tried

    uint64_t number;  // among the recording's launches, from 1
    uint64_t repeats; // later launches like it that have no record of their own
    HostLine made_at;
    bool viewable; // otherwise the launch has lost its buffers' contents
} Record;

Record *record_create(void);
Record *record_retain(Record *record); // NULL is fine for both
void record_release(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_release)

// A new record of the same launch with the same diagnosis, to be traced again without disturbing the first.
Record *record_replay(const Record *record);

static inline Language host_line_language(HostLine line)
{
    return line.path && g_str_has_suffix(line.path, ".py") ? LANGUAGE_PYTHON : LANGUAGE_CUDA;
}

// The findings that the checks raised in its trace, before any diagnosis.
static inline size_t record_raised_count(const Record *record)
{
    return record->trace.findings ? record->trace.findings->size / sizeof(Finding) : 0;
}

static inline const Finding *record_raised(const Record *record, size_t index)
{
    g_assert(index < record_raised_count(record));
    return (const Finding *)record->trace.findings->data + index;
}

// The buffer that a finding is about, or NO_BUFFER. A shared or local variable may have a buffer's name.
uint32_t finding_global_buffer(const Launch *launch, const Finding *finding);

// How many of a buffer's elements a program's launch is meant for: those of its region, or else all.
uint64_t record_elements_meant(const Record *record, uint32_t buffer);

// A bit for each way that accesses to a buffer, or to NO_BUFFER, went wrong.
uint32_t record_troubles(const Record *record, uint32_t buffer);

// Whether a thread went where it should not, met another or failed a check, whatever it left unwritten.
bool record_is_faulty(const Record *record);

typedef struct {
    Finding finding;
    HostLine at;
    uint64_t times;
} HostFinding;

typedef enum { ENDING_EXITED, ENDING_CRASHED, ENDING_INTERRUPTED } Ending;

typedef struct {
    // Of Record, in order: the first LIMIT_LISTED_LAUNCHES, the first of each later kind, and the last.
    GPtrArray *records;
    uint64_t launches;
    GArray *host_findings; // of HostFinding
    GPtrArray *sources;    // of Blob: the texts that HostLines point into
    Ending ending;
    int status;                                // the exit status, or the signal
    bool waits_unchecked, registers_unchecked; // this system could not tell of them
    bool stopped;                              // gridlens ended the program after the launches that were asked for
    bool of_script, raised;                    // it is Python; an exception ended it, or one of its threads
    ArchitectureTest untried;
} Recording;

Recording *recording_create(void);
Recording *recording_retain(const Recording *recording); // NULL is fine here and below
void recording_free(Recording *recording);               // drops one reference
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

bool recording_has_error(const Recording *recording);

// Otherwise finding no error says little.
static inline bool recording_is_complete(const Recording *recording)
{
    return recording->launches && recording->ending != ENDING_INTERRUPTED && !recording->raised;
}

// The program has given up, or its own test has failed.
static inline bool recording_ends_in_failure(const Recording *recording)
{
    return recording->ending != ENDING_INTERRUPTED && recording->status;
}

static inline Record *recording_record(const Recording *recording, size_t index)
{
    g_assert(index < recording->records->len);
    return g_ptr_array_index(recording->records, index);
}

static inline HostFinding *recording_host_finding(const Recording *recording, size_t index)
{
    g_assert(index < recording->host_findings->len);
    return &g_array_index(recording->host_findings, HostFinding, index);
}
