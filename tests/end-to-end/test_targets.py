"""--arch and --std, the device that they give a program, and what is refused."""

import json

import pytest

FILL = """
#include "level.cuh"
__global__ void fill(int *out) { out[threadIdx.x + SHIFT] = 1; }
"""
LAUNCH = ["--size=32x1", "--format=i32", "--block=32", "--grid=1"]

TESTS = [
    ("#if __CUDA_ARCH__ >= 800", "sm_80"),
    ("#if defined(__CUDA_ARCH__) && ((__CUDA_ARCH__) > (860))", "sm_87"),
    ("#if __CUDA_ARCH__ == 900", "sm_90"),
    ("#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600", None),
    ("#if !__CUDA_ARCH__ // __CUDA_ARCH__ >= 800", None),
    ("#ifndef __CUDA_ARCH__", None),
]


def write_fill(folder, test):
    (folder / "level.cuh").write_text(f"\n{test}\n#define SHIFT 1\n#else\n#define SHIFT 0\n#endif\n")
    (folder / "fill.cu").write_text(FILL)


@pytest.mark.parametrize(("test", "other"), TESTS)
def test_code_for_another_gpu_is_named_and_can_be_checked(gridlens, check, tmp_path, test, other):
    write_fill(tmp_path, test)
    found = check("fill.cu", *LAUNCH, status=0)["other_architecture"]
    assert found == (other and {"file": str(tmp_path / "level.cuh"), "line": 2, "arch": other})
    if other:
        assert check("fill.cu", *LAUNCH, "--arch", other, status=1)["findings"][0]["kind"] == "out-of-bounds"


def test_the_default_is_the_gpus_own(gridlens, backend, tmp_path):
    (tmp_path / "own.cu").write_text(
        "#include <cstdio>\n__global__ void k(int *out) {\n#ifdef __CUDA_ARCH__\n*out = __CUDA_ARCH__;\n#endif\n}\n"
        "int main() { cudaDeviceProp p; int *out; cudaGetDeviceProperties(&p, 0); cudaMallocManaged(&out, 4);\n"
        'k<<<1, 1>>>(out); cudaDeviceSynchronize(); printf("%d %d%d0", *out, p.major, p.minor); }'
    )
    compiled, seen = gridlens("run", "own.cu", "--check", "--json").stderr.split()
    assert compiled == seen and (backend == "gpu" or seen == "750")


ROOMY = """
#include <cstdio>
struct Table { float entries[8189]; };
__global__ void k(float *out, Table table) {
    extern __shared__ float far[];
    far[threadIdx.x * 481] = table.entries[8188 - threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = far[(31 - threadIdx.x) * 481];
}
int main(int count, char **) {
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    static Table table;
    table.entries[8188 - 31] = 5;
    float *out, first = 0;
    cudaMalloc(&out, 128);
    int status = count > 1 ? 0 : cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES);
    k<<<1, 32, BYTES>>>(out, table);
    cudaMemcpy(&first, out, 4, cudaMemcpyDeviceToHost);
    printf("%d %g %zu %d %ld", status, first, p.sharedMemPerBlockOptin, p.maxSurface2DLayered[2], __cplusplus);
}
"""


def test_the_most_arguments_and_more_shared_memory(gridlens, backend, tmp_path):
    (tmp_path / "roomy.cu").write_text(ROOMY)
    done = gridlens("run", "roomy.cu", "--check", "--json", "-DBYTES=60000", "-arch", "sm_86", "-std=c++20")
    assert done.stderr == "0 5 101376 2048 202002"


@pytest.mark.parametrize(
    ("words", "status", "fix"),
    [(["-DBYTES=70000"], "1", "--arch sm_80"), (["-DBYTES=60000", "--", "unasked"], "0", "cudaFuncSetAttribute")],
)
def test_shared_memory_needs_an_opt_in_that_the_device_allows(gridlens, tmp_path, words, status, fix):
    (tmp_path / "roomy.cu").write_text(ROOMY)
    done = gridlens("run", "roomy.cu", "--check", "--json", *words, status=1)
    finding = json.loads(done.stdout)["findings"][0]
    assert (finding["kind"], done.stderr[0]) == ("rejected-launch", status) and fix in finding["fix"]


def test_a_kernel_alone_may_have_all_the_shared_memory_of_its_gpu(gridlens, tmp_path):
    (tmp_path / "far.cu").write_text(
        "__global__ void far(int *out) { extern __shared__ int s[]; s[threadIdx.x * 1801] = 1; __syncthreads();\n"
        "out[threadIdx.x] = s[(31 - threadIdx.x) * 1801]; }"
    )
    assert "--arch sm_90" in gridlens("check", "far.cu", *LAUNCH, "--shared=232448", status=2).stderr
    assert "opt-in" in gridlens("check", "far.cu", *LAUNCH, "--shared=232448", "--arch=sm_90").stdout


def test_a_program_may_pass_a_device_lambda(gridlens, tmp_path):
    (tmp_path / "each.cu").write_text(
        "#include <stdio.h>\ntemplate <class F> __global__ void each(F body) { body(threadIdx.x); }\n"
        "int main() { int *out; cudaMallocManaged(&out, 128); each<<<1, 32>>>([=] __device__(int i) { out[i] = i; });"
        ' cudaDeviceSynchronize(); printf("last %d\\n", out[31]); }'
    )
    assert gridlens("run", "each.cu", "--check").stdout.startswith("last 31\n")


REFUSED = {
    "tensor cores": (
        "#include <mma.h>",
        "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c; nvcuda::wmma::fill_fragment(c, 0);"
        "nvcuda::wmma::store_matrix_sync((float *)out, c, 16, nvcuda::wmma::mem_row_major);",
    ),
    "clusters of blocks": ("#include <cooperative_groups.h>", "cooperative_groups::this_cluster().sync();"),
    "bulk copies": (
        "#include <cuda/barrier>",
        "__shared__ cuda::barrier<cuda::thread_scope_block> b; __shared__ alignas(16) int t[32];"
        "if (threadIdx.x) return; init(&b, 1); cuda::memcpy_async(t, out, cuda::aligned_size_t<16>(128), b);"
        "b.arrive_and_wait(); for (int i = 0; i < 32; i++) out[i] = t[31 - i];",
    ),
}


@pytest.mark.parametrize("feature", REFUSED)
def test_a_refusal_names_the_feature_and_a_step_that_works(gridlens, tmp_path, feature):
    include, body = REFUSED[feature]
    (tmp_path / "two.cu").write_text(
        f"{include}\n__global__ void hard(int *out) {{ {body} }}\n"
        "__global__ void easy(int *out) { out[threadIdx.x] = 1; }\nint main() { hard<<<1, 32>>>(nullptr); }"
    )
    refusal = " ".join(gridlens("check", "two.cu", "--entry=hard", "--arch=sm_90", status=2).stderr.split())
    assert f"{feature} are not supported" in refusal and "--entry NAME" in refusal and "gridlens run" not in refusal
    gridlens("check", "two.cu", "--entry=easy", "--arch=sm_90", *LAUNCH)
    if "--arch sm_80" in refusal:
        gridlens("check", "two.cu", "--entry=hard", "--arch=sm_80", *LAUNCH)


ASYNC_HEAD = """#include <cstdio>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline_primitives.h>
namespace cg = cooperative_groups;
"""
# How two tiles are fetched, and how tile k is waited for.
ASYNC_COPIES = {
    "primitives": ("EACH { __pipeline_memcpy_async(&tiles[k][t], FROM + t, 4); __pipeline_commit(); }",
                   "__pipeline_wait_prior(1 - k);"),
    "group": ("EACH cg::memcpy_async(block, tiles[k], FROM, sizeof *tiles);", "cg::wait(block);"),
    "thread": ("auto p = cuda::make_pipeline(); EACH { p.producer_acquire(); "
               "cuda::memcpy_async(&tiles[k][t], FROM + t, sizeof(float), p); p.producer_commit(); }",
               "p.consumer_wait(); p.consumer_release();"),
    "barrier": ("__shared__ cuda::barrier<cuda::thread_scope_block> b[2]; if (t < 2) init(&b[t], 64); block.sync(); "
                "EACH cuda::memcpy_async(block, tiles[k], FROM, sizeof *tiles, b[k]);", "b[k].arrive_and_wait();"),
    "block": ("__shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> s; "
              "auto p = cuda::make_pipeline(block, &s); EACH { p.producer_acquire(); "
              "cuda::memcpy_async(block, tiles[k], FROM, sizeof *tiles, p); p.producer_commit(); }",
              "p.consumer_wait(); p.consumer_release();"),
}  # fmt: skip


def async_kernel(name, waits):
    """It waits for the first `waits` of its two tiles."""
    fetch, wait = ASYNC_COPIES[name]
    return (
        f"""__global__ void {name}_{waits}(const float *in, float *out) {{
        __shared__ float tiles[2][64]; auto block = cg::this_thread_block(); int t = threadIdx.x;
        {fetch}
        EACH {{ if (k < {waits}) {{ {wait} }} block.sync(); out[START + t] = tiles[k][63 - t]; }}
    }}
    """.replace("EACH", "for (int k = 0; k < 2; k++)")
        .replace("FROM", "in + START")
        .replace("START", "(blockIdx.x * 2 + k) * 64")
    )


def test_every_spelling_of_an_asynchronous_copy_needs_its_wait(check, backend, tmp_path):
    cases = [(name, waits) for name in ASYNC_COPIES for waits in (0 if name == "group" else 1, 2)]
    (tmp_path / "copies.cuh").write_text(ASYNC_HEAD + "".join(async_kernel(*case) for case in cases))
    (tmp_path / "copy.cu").write_text('#include "copies.cuh"\n')
    report = check("copy.cu", "--size=256x1", "--format=f32", "--block=64", "--grid=2", "--no-trials", status=1)
    found = {launch["entry"]: [each["kind"] for each in launch["findings"]] for launch in report["launches"]}
    assert found == {f"{name}_{waits}": ["race"] * (waits < 2) for name, waits in cases}


def test_a_program_needs_its_wait_too(gridlens, tmp_path):
    (tmp_path / "copy.cu").write_text(f"""{ASYNC_HEAD}{async_kernel("barrier", 1)}{async_kernel("barrier", 2)}
        int main() {{
            float *in, *out; cudaMallocManaged(&in, 1024); cudaMallocManaged(&out, 1024);
            for (int i = 0; i < 256; i++) in[i] = i;
            barrier_2<<<2, 64>>>(in, out); cudaDeviceSynchronize(); printf("%g\\n", out[200]);
            barrier_1<<<2, 64>>>(in, out); cudaDeviceSynchronize();
        }}""")
    text = gridlens("run", "copy.cu", "--check", "--no-trials", status=1).stdout
    assert "247\n" in text and text.count("before the asynchronous copy") == 1
