// Keeps a program's launches in bounded memory, and diagnoses only those that differ.
#pragma once

#include "cuda/capture/capture.h"

typedef struct {
    const CaptureOptions *options;
    Recording *recording;
    Record *latest;
    uint64_t kept_bytes; // of the contents of viewable launches
} Journal;

// Releases a record, which may be NULL, and the contents of its buffers if nothing will need them again.
void journal_let_go(Record *record);

// Enters the launch that has just been traced.
bool journal_add(Journal *journal, Record *record, Error *error);

// For a launch whose `holes` have become known since.
bool journal_revise(Journal *journal, Record *record, Error *error);

// Keeps the last launch too, and puts the records in order.
bool journal_close(Journal *journal, Error *error);

// Mixes bytes into a hash, which may start from 0.
uint64_t hash_more(uint64_t hash, const void *bytes, size_t size);
#define HASH_MORE(hash, value) hash_more(hash, &(value), sizeof(value))
