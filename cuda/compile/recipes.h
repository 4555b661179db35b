// nvcc starts by asking the host compiler about itself, which takes a fifth of a small compile. So once a command has
// been asked for twice, the steps that `nvcc --dryrun` lists for it are kept in memory, and the shell runs those.
#pragma once

#include "cuda/compile/scratch.h"

// A script for /bin/sh that does what `command` would in any scratch folder; NULL where the command itself must run.
// To g_free().
char *recipe_for(Scratch *scratch, const char *const *command, const atomic_bool *cancel);
