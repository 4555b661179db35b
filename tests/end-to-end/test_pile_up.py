"""A CPU's loops over the image, left in a kernel, are reported early. Loops that are merely long run to their end."""

import pytest
from kernels import compile_to_ptx

PRELUDE = """
#define EACH for (int y = 0; y < h; y++) for (int x = 0; x < w; x++)
#define TX (blockIdx.x * 16 + threadIdx.x)
#define TY (blockIdx.y * 16 + threadIdx.y)
#define FILL if (TX < w && TY < h && TY >= 2) out[TY * w + TX] = 1;
#define FIRST_TWO (blockIdx.y == 0 && blockIdx.x < 2)
"""
PILED = {
    "copy": "EACH out[y * w + x] = in[y * w + x];",
    "add": "EACH out[y * w + x] += in[y * w + x];",
    "clear": "EACH out[y * w + x] = 0;",
    "from_own": "for (int y = TY; y < h; y++) for (int x = TX; x < w; x++) out[y * w + x] = in[y * w + x];",
    "each_block": "for (int y = threadIdx.y; y < h; y += 16) for (int x = threadIdx.x; x < w; x += 16)"
    " out[y * w + x] = in[y * w + x];",
}
# Two blocks fill the first two rows by a loop that is past the first, low step limit.
LONG = {
    "apart": "FILL if (FIRST_TWO && TY == 0) for (int k = 0; k < 20; k++) for (int x = TX; x < 2 * w; x += 32)"
    " ((volatile float *)out)[x] = in[x];",
    "by_turns": "FILL if (FIRST_TWO) for (int k = 0; k < 2; k++) { __syncthreads(); if (threadIdx.x == k && TY == 0)"
    " for (int x = 0; x < w; x++) out[blockIdx.x * w + x] = in[x] + k; }",
}
REPEATED = {
    "histogram": "EACH atomicAdd(&out[(int)(in[y * w + x] * 99)], 1);",
    "guarded": "if (TX >= w || TY >= h) return; EACH atomicAdd(&out[(int)(in[y * w + x] * 99)], 1);",
    "total": "float sum = 0; EACH sum += in[y * w + x]; atomicAdd(out, sum);",
    "stored": "float sum = 0; EACH sum += in[y * w + x]; *out = sum;",
}
# Right, though every thread reads the same elements.
SHARING = {
    "alone": "if (!TX && !TY) EACH atomicAdd(&out[(int)(in[y * w + x] * 99)], 1);",
    "greatest": "EACH atomicMax((int *)out, (int)(in[y * w + x] * 99));",
    "pairs": "float own = in[TY * w + TX]; EACH if (own <= in[y * w + x] + 9) atomicAdd(&out[y * w + x], 1);",
    "earlier": "for (int i = 0; i < 2000 + threadIdx.x; i++) atomicAdd(out, in[i]);",
    "share": "float sum = 0; EACH sum += in[y * w + x]; out[TY * w + TX] = in[TY * w + TX] / sum;",
    "counter": "EACH atomicAdd(out, in[0]);",
}


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    kernel = 'extern "C" __global__ void {}_kernel(float *out, const float *in, int w, int h) {{ {} }}\n'
    text = PRELUDE + "".join(kernel.format(*case) for case in (PILED | LONG | REPEATED | SHARING).items())
    ptx = compile_to_ptx(tmp_path_factory.mktemp("pile-up") / "loops.cu", text, "-lineinfo")
    shape = ["--format=f32", "--block=16,16", "--grid=(w+15)/16,(h+15)/16", "--args=out,in,w,h"]
    return lambda name, size="4096x256": [ptx, f"--entry={name}_kernel", f"--size={size}", *shape]


@pytest.mark.parametrize("name", PILED)
def test_threads_that_all_write_everything_are_stopped(check, backend, launch, name):
    report = check(*launch(name), status=1)
    first = report["findings"][0]
    assert (first["kind"], first["buffer"], report["launch"]["complete"]) == ("runaway", "out", False)
    assert "store to out[0]" in first["message"] or name == "from_own"
    assert "take the loops over the image out" in first["fix"]
    assert not any("never touched" in finding["message"] for finding in report["findings"])


@pytest.mark.parametrize("name", LONG)
def test_a_long_loop_is_traced_to_its_end(check, backend, launch, name):
    assert check(*launch(name), status=0)["launch"]["complete"]


@pytest.mark.parametrize("name", REPEATED)
def test_threads_that_all_sum_everything_are_stopped(check, backend, launch, name):
    first = check(*launch(name, "512x256" if name == "stored" else "64x48"), status=1)["findings"][0]
    assert (first["kind"], first["severity"], first["buffer"]) == ("runaway", "error", "out")
    assert ("counted once for every thread" in first["message"]) == (name != "stored")


@pytest.mark.parametrize("name", SHARING)
def test_threads_may_all_read_everything(check, backend, launch, name):
    assert check(*launch(name, "64x32"), "--allow=unwritten", status=0)["launch"]["complete"]


def test_a_small_launch_is_traced_to_its_end(check, backend, launch):
    report = check(*launch("copy", "32x32"), status=1)
    assert (report["findings"][0]["kind"], report["launch"]["complete"]) == ("contested", True)


@pytest.mark.parametrize(
    "kind, body", [("char", "out[y * w + x] = 255 - in[y * w + x]"), ("int", "atomicAdd(&out[in[y * w + x]], 1)")]
)
def test_it_is_an_error_in_the_launch_that_the_file_makes(check, backend, tmp_path, kind, body):
    (tmp_path / "pasted.cu").write_text(
        f"__global__ void invert(unsigned {kind} *out, const unsigned char *in, int w, int h)\n"
        f"{{ for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) {body}; }}\n"
        f"void go(unsigned {kind} *a, unsigned char *b)\n"
        "{ int w = 3840, h = 2160; invert<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, b, w, h); }\n"
    )
    first = check("pasted.cu", "--size=1024x1024", status=1)["findings"][0]
    assert (first["kind"], first["severity"]) == ("runaway", "error")
