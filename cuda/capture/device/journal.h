// Keeps a program's launches in bounded memory, and diagnoses only those that differ.
#pragma once

#include "cuda/analyse/recording.h"
#include "cuda/capture/device/steering.h"
#include "cuda/capture/device/types.h"

typedef struct {
    const DeviceOptions *options;
    Recording *recording;
    GArray *entries; // one for each of the recording's records
    Record *latest;
    uint64_t kept_bytes; // of the contents of viewable launches
    SteeringCache steering;
} Journal;

void journal_init(Journal *journal, const DeviceOptions *options, Recording *recording);
void journal_release(Journal *journal);

// Releases a record, which may be NULL, and the contents of its buffers if nothing will need them again.
void journal_let_go(Record *record);

// Enters the launch that has just been traced.
bool journal_add(Journal *journal, Record *record, Error *error);

// For a launch whose `holes` have become known since. The caller has held a reference to it all along.
bool journal_revise(Journal *journal, Record *record, Error *error);

// Keeps the last launch too, and puts the records in order. Only journal_release() may follow.
bool journal_close(Journal *journal, Error *error);
