// Programs that run in a temporary folder, under a janitor: a small process that stops them and removes the folder
// once it is dismissed or this process has gone, even by SIGKILL.
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "cuda/base/error.h"

typedef struct {
    char folder[256]; // absolute, and safe in a shell
    pid_t janitor;    // 0 once dismissed; also the process group
    int leash;        // the janitor starts its work when this closes
} Scratch;

bool scratch_create(Scratch *scratch, Error *error);
void scratch_remove(Scratch *scratch); // a zeroed one is fine

// Runs words[0] in the folder, with its output in the file `log` there. False if it cannot start, or is cancelled,
// which also removes the folder. `cancel` may be NULL.
bool scratch_run(Scratch *scratch, const char *const *words, const char *log, const atomic_bool *cancel, int *status,
                 Error *error);

bool is_safe_in_shell(const char *word);
