#include "cuda/compile/registers.h"

#include <string.h>

#include "cuda/base/util.h"
#include "cuda/compile/workspace.h"

// ptxas says "Used 96 registers" for each entry that it compiles.
static uint32_t count_in(const char *log)
{
    static const char before[] = ": Used ";
    const char *found = strstr(log, before);
    return found ? (uint32_t)g_ascii_strtoull(found + strlen(before), NULL, 10) : 0;
}

uint32_t registers_needed(const Kernel *kernel, const atomic_bool *cancel)
{
    g_auto(Error) unknown = {0};
    Workspace *workspace = workspace_create(&(CompileOptions){.cancel = cancel}, &unknown);
    g_autofree char *architecture = g_strdup_printf("-arch=sm_%u", kernel->target);
    g_autofree char *entry = g_strconcat("-Xptxas=-v,-e,", kernel->symbol, NULL);
    const char *words[] = {"-cubin", architecture, "-Wno-deprecated-gpu-targets", entry, "module.ptx", NULL};
    bool compiled = workspace &&
                    workspace_write(workspace, "module.ptx", kernel->ptx->data, kernel->ptx->size, &unknown) &&
                    workspace_nvcc(workspace, NULL, words, &unknown);
    Blob *log = compiled ? workspace_read(workspace, "log", &unknown) : NULL;
    uint32_t registers = log ? count_in((const char *)log->data) : 0;
    blob_release(log);
    workspace_destroy(workspace);
    return registers;
}

// A multiprocessor has four banks of registers. A warp takes all its own from one, eight a thread at a time.
uint32_t registers_most_threads(uint32_t registers)
{
    enum { BANKS = 4, BANK_REGISTERS = 16384, LANES = 32, GRANULE = 8 };
    g_assert(registers > 0);
    return (uint32_t)(BANK_REGISTERS / (round_up(registers, GRANULE) * LANES)) * BANKS * LANES;
}
