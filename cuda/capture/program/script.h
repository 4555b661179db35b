// A Python script, which the `python3` on PATH runs.
#pragma once

#include "cuda/capture/program/executable.h"

static inline bool script_is_named(const char *path)
{
    return g_str_has_suffix(path, ".py");
}

Executable *script_prepare(const ExecutableOptions *options, Error *error);

// What a script can do in place of using the library at `object`, whose kernels cannot be traced.
const char *script_advice(const char *object);
