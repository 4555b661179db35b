// The source of a kernel as a reader wants it: the kernel, and after it the functions of the user's that it calls.
#pragma once

#include "cuda/ir/kernel.h"

// A line of a source that is just this is left out, and the others keep their numbers.
#define UNLISTED_LINE "\f"

typedef struct {
    SourceLine source; // as the launch's kernel numbers its files, so it compares with a finding's
    const char *path;
    const char *text;     // as in the file, tabs included, without its line ending
    bool starts_function; // the first line of the kernel, or of another function
    bool is_left_out;     // by an #if
} ListedLine;

// It never changes once made. It has no lines where the source cannot be read.
typedef struct {
    uint64_t id; // a unique_id()
    const ListedLine *lines;
    uint32_t line_count;
    uint32_t kernel_line_count; // the first so many are the kernel's own
    Language language;
} Listing;

enum { NOT_LISTED = INT32_MAX };

uint32_t listing_find(const Listing *listing, SourceLine source); // an index into `lines`, or NOT_LISTED
