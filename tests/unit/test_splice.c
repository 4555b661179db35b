// With no GPU at hand, ptxas can still tell whether a probed kernel is valid PTX.
#include <stdlib.h>
#include <string.h>

#include "cuda/checks/active_checks.h"
#include "cuda/compile/workspace.h"
#include "cuda/gpu/splice.h"
#include "cuda/ptx/module.h"
#include "tests/support/support.h"
#include "tests/support/witness.h"

static const char SOURCE[] =
    "#include <cassert>\n"
    "#include <cstdio>\n"
    "#include <cuda_fp16.h>\n"
    "struct Table { float values[5]; int *counts; };\n"
    "__constant__ float weights[3] = {1, 2, 3};\n"
    "__device__ int total;\n"
    "__device__ __noinline__ float pick(const float *from, int at) { return __isShared(from) ? from[at] : *from; }\n"
    "__global__ void all(float4 *out, const uchar4 *__restrict__ in, __half *halves, Table table, int n) {\n"
    "    extern __shared__ float staged[];\n"
    "    __shared__ int flag;\n"
    "    float own[7];\n"
    "    for (int i = 0; i < n; i++) own[i % 7] = weights[i % 3] + table.values[i] + in[i].y;\n"
    "    staged[threadIdx.x] = own[n];\n"
    "    atomicCAS(&flag, 0, n);\n"
    "    int votes = __syncthreads_count(flag) + __syncthreads_and(n) + __shfl_down_sync(~0U, n, 1);\n"
    "    asm volatile(\"bar.arrive 1, 64; red.global.add.u32 [%0], 1;\" ::\"l\"(table.counts));\n"
    "    __syncwarp();\n"
    "    __shared__ long long phases;\n"
    "    asm volatile(\"{ .reg .b64 s; .reg .pred p; mbarrier.init.shared.b64 [%0], %1;\"\n"
    "                 \"cp.async.mbarrier.arrive.shared.b64 [%0]; cp.async.mbarrier.arrive.noinc.b64 [%2];\"\n"
    "                 \"mbarrier.arrive.shared.b64 _, [%0]; mbarrier.arrive_drop.noComplete.b64 s, [%2], %1;\"\n"
    "                 \"again: mbarrier.test_wait.shared.b64 p, [%0], s; @!p bra again;\"\n"
    "                 \"mbarrier.test_wait.parity.shared.b64 p, [%0], 1; }\"\n"
    "                 ::\"r\"((int)__cvta_generic_to_shared(&phases)), \"r\"(n), \"l\"(&phases));\n"
    "    if (votes == 3) printf(\"%d %lld\\n\", n, clock64());\n"
    "    surf2Dwrite(tex2D<uchar4>(total, n, 1), n, 4 * n, 0, cudaBoundaryModeZero);\n"
    "    own[1] += tex3D<float>(n, 1, 2, n) + tex1Dfetch<int>(n, n) + surf1Dread<char>(total, n, "
    "cudaBoundaryModeClamp);\n"
    "    assert(n != 9);\n"
    "    if (n == 10) __trap();\n"
    "    atomicAdd(halves, __float2half(1));\n"
    "    *(volatile int *)table.counts = atomicAdd(&total, __ballot_sync(~0U, n));\n"
    "    out[threadIdx.x] = make_float4(pick(n ? staged : own, n), pick(&out->x, 1), sinf(n), __ldg(&out->y));\n"
    "}\n";

// One register of each type.
static void watch_registers(AudienceMember *member, const Kernel *kernel)
{
    bool watched[TYPE_COUNT] = {0};
    for (uint32_t reg = 0; reg < kernel->register_count; reg++) {
        if (!watched[kernel->registers[reg]])
            member->watches[member->watch_count++] = (Watch){.instruction = kernel->instruction_count - 1, .reg = reg};
        watched[kernel->registers[reg]] = true;
    }
}

static void assemble_probed(const char *compile_option, const char *machine, Audience *audience)
{
    g_auto(Error) error = {0};
    Workspace *workspace = workspace_create(&(CompileOptions){0}, &error);
    assert_succeeds(workspace && workspace_write(workspace, "all.cu", SOURCE, strlen(SOURCE), &error), &error);
    assert_succeeds(workspace_nvcc(workspace, NULL,
                                   (const char *[]){"-ptx", "-arch=compute_75", compile_option, "all.cu", NULL},
                                   &error),
                    &error);
    Blob *ptx = workspace_read(workspace, "all.ptx", &error);
    Module *module = module_parse("all.ptx", ptx, NULL, &error);
    assert_succeeds(module, &error);
    Kernel *kernel = module_kernel(module, "all", &error);
    Spliced spliced = {0};
    assert_succeeds(kernel && kernel_runnable(kernel, &error), &error);
    for (uint32_t i = 0; i < audience->count; i++) watch_registers(&audience->members[i], kernel);
    uint8_t *noted = g_new0(uint8_t, kernel->register_count + 1);
    for (uint32_t i = 0; i < audience->members[0].watch_count; i++) noted[audience->members[0].watches[i].reg] = true;
    audience->noted_registers = audience->count ? noted : NULL;
    splice_probes(kernel, audience, (SpliceTarget){.capability = (uint32_t)strtoul(strchr(machine, '_') + 1, NULL, 10)},
                  &spliced);
    assert_succeeds(spliced.ptx && workspace_write(workspace, "probed.ptx", spliced.ptx, strlen(spliced.ptx), &error),
                    &error);
    assert_succeeds(workspace_nvcc(workspace, NULL, (const char *[]){"-cubin", machine, "probed.ptx", NULL}, &error),
                    &error);
    g_free(spliced.ptx);
    g_free(noted);
    kernel_release(kernel);
    module_free(module);
    blob_release(ptx);
    workspace_destroy(workspace);
}

static void every_kind_of_probe_assembles(void **state)
{
    (void)state;
    static Audience nobody;
    assemble_probed("-lineinfo", "-arch=sm_75", &nobody);
    assemble_probed("--use_fast_math", "-arch=sm_90", &nobody);
    assemble_probed("-G", "-arch=sm_86", &nobody);
}

// All in one module, so their names must not clash. Each is told of everything, whatever it would ask for.
static void so_do_the_probes_of_every_check(void **state)
{
    (void)state;
    EventFilter everything = {1, 1U << SPACE_SHARED | 1U << SPACE_LOCAL, 1, (1U << EVENT_VALUE) - 1};
    Check own = witness_check(CHECK_WITH_OWNERS, true);
    Audience audience = {.members = {{.ptx = own.ptx, .name = own.name, .filter = everything, .has_margins = true}},
                         .count = 1,
                         .follows_blocks = true,
                         .repeats = true};
    for (const Check *const *check = enrolled_checks; *check; check++) {
        assert_non_null(active_checks_ptx(*check));
        audience.members[audience.count++] =
            (AudienceMember){.ptx = active_checks_ptx(*check), .name = (*check)->name, .filter = everything};
    }
    assemble_probed("-lineinfo", "-arch=sm_75", &audience);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_probe_assembles),
                                       cmocka_unit_test(so_do_the_probes_of_every_check)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
