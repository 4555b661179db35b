#include "cuda/compile/registers.h"

#include <string.h>

#include "cuda/base/util.h"
#include "cuda/compile/workspace.h"
#include "cuda/ir/pressure.h"

// ptxas says "Used 96 registers" for each entry that it compiles.
static uint32_t count_in(const char *log)
{
    static const char before[] = ": Used ";
    const char *found = strstr(log, before);
    return found ? (uint32_t)g_ascii_strtoull(found + strlen(before), NULL, 10) : 0;
}

// ptxas spends registers beyond the live values on early loads, and on the routines behind a division or a root.
bool registers_may_run_short(const Kernel *kernel, uint64_t threads)
{
    enum { ALWAYS_FIT = 256, MARGIN = 2, SPARE = 24 };
    if (threads <= ALWAYS_FIT || kernel->max_threads || kernel->required_block[0]) return false;
    return threads > registers_most_threads(MARGIN * register_pressure(kernel) + SPARE);
}

static uint32_t ask_ptxas(const Kernel *kernel, const atomic_bool *cancel)
{
    g_auto(Error) unknown = {0};
    Workspace *workspace = workspace_create(&(CompileOptions){.cancel = cancel}, &unknown);
    g_autofree char *specific = g_strdup_printf(".target sm_%ua", kernel->target); // as Numba asks for
    g_autofree char *architecture =
        g_strdup_printf("-arch=sm_%u%s", kernel->target, strstr((const char *)kernel->ptx->data, specific) ? "a" : "");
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

uint32_t registers_needed(const Kernel *kernel, const atomic_bool *cancel)
{
    enum { KEPT_ANSWERS = 64 };
    static _Atomic uint64_t answers[KEPT_ANSWERS]; // a kernel's id, and then a byte for its registers
    _Atomic uint64_t *slot = &answers[kernel->id % KEPT_ANSWERS];
    uint64_t kept = *slot;
    if (kept && kept >> 8 == kernel->id) return (uint8_t)kept;
    uint32_t registers = ask_ptxas(kernel, cancel);
    if (registers) *slot = kernel->id << 8 | (uint8_t)registers;
    return registers;
}

// A multiprocessor has four banks of registers. A warp takes all its own from one, eight a thread at a time.
uint32_t registers_most_threads(uint32_t registers)
{
    enum { BANKS = 4, BANK_REGISTERS = 16384, LANES = 32, GRANULE = 8 };
    g_assert(registers > 0);
    return (uint32_t)(BANK_REGISTERS / (round_up(registers, GRANULE) * LANES)) * BANKS * LANES;
}
