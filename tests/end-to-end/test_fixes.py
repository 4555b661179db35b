"""Fixes that are tried: how a patch is shown and applied, and which edits are turned down."""

import filecmp
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from frames import alike, load

REVERSE = """\
// gridlens: --size 256x1 --format f32 --block 64 --grid w/bx --buffer in:fill=ramp --args in,out
__global__ void reverse(const float *in, float *out)
{
    __shared__ float row[64];
    int i = blockIdx.x * 64 + threadIdx.x;
    row[threadIdx.x] = in[i];
    out[i] = row[63 - threadIdx.x];
}
"""
MENDED = REVERSE.replace("    out[i]", "    __syncthreads();\n    out[i]")

NEGATE = """\
__global__ void negate(const float *in, float *out, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) out[y * w + x] = -in[y * w + x];
}
"""


@pytest.fixture
def findings(gridlens):
    def run(*words, verb="check", status=1, **options):
        extra = ["--check"] * (verb == "run")
        report = json.loads(gridlens(verb, "--json", *extra, *words, status=status, trials=True, **options).stdout)
        return [finding for part in (report, *report.get("launches", [])) for finding in part["findings"]]

    return run


def apply(patch, folder):
    subprocess.run(["patch", "-sfp1", "--fuzz=0"], cwd=folder, input=patch.encode(), check=True)


def added_lines(patch):
    return [line[1:].strip() for line in patch.splitlines() if line.startswith("+") and not line.startswith("+++")]


def test_the_report_shows_what_the_option_prints_and_json_carries(gridlens, findings, tmp_path):
    (tmp_path / "k.cu").write_text(REVERSE)
    alone = gridlens("check", "--patch", "k.cu", status=1, trials=True)
    assert alone.stdout.startswith("--- a/k.cu\n+++ b/k.cu\n@@ -4,5 +4,6 @@\n") and not alone.stderr
    assert [finding["patch"] for finding in findings("k.cu")] == [alone.stdout]
    report = gridlens("check", "k.cu", status=1, trials=True).stdout
    assert "+    __syncthreads();\n" in report and "Traced with the patch below" in " ".join(report.split())
    assert (tmp_path / "k.cu").read_text() == REVERSE and os.listdir(tmp_path) == ["k.cu"]
    apply(alone.stdout, tmp_path)
    assert (tmp_path / "k.cu").read_text() == MENDED
    clean = gridlens("check", "--patch", "k.cu", trials=True)
    assert not clean.stdout and "no error to mend" in clean.stderr


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "byte-order-mark": lambda text: ("\ufeff" + text).encode(),
    "latin-1": lambda text: text.replace("row[64];", "row[64]; // größer").encode("latin-1"),
    "one-line": lambda text: text.replace("\n    ", " ").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_patch_keeps_the_form_of_its_file(findings, tmp_path, form):
    (tmp_path / "k.cu").write_bytes(FORMS[form](REVERSE))
    apply(findings("k.cu")[0]["patch"], tmp_path)
    assert (tmp_path / "k.cu").read_bytes() == FORMS[form](MENDED)


@pytest.mark.parametrize("typed", ['a "b"/my k.cu', "{here}/sub/k.cu", "link.cu"])
def test_a_patch_names_its_file_from_the_current_folder(findings, tmp_path, typed):
    typed = typed.format(here=tmp_path)
    real = tmp_path / ("sub/k.cu" if typed == "link.cu" else typed)
    real.parent.mkdir()
    real.write_text(REVERSE)
    (tmp_path / "link.cu").symlink_to(real)
    apply(findings(typed)[0]["patch"], tmp_path)
    assert real.read_text() == MENDED


def test_a_patch_for_a_file_outside_says_where_to_apply_it(gridlens, tmp_path):
    (tmp_path / "build").mkdir()
    (tmp_path / "k.cu").write_text(REVERSE)
    done = gridlens("check", "--patch", "../k.cu", status=1, trials=True, cwd=tmp_path / "build")
    assert f"run patch -p1 in {tmp_path.resolve()}," in done.stderr
    apply(done.stdout, tmp_path)
    assert (tmp_path / "k.cu").read_text() == MENDED


def test_a_patch_reaches_into_headers(findings, tmp_path):
    (tmp_path / "include").mkdir()
    directive, kernel = REVERSE.split("\n", 1)
    (tmp_path / "include/side.h").write_text("#define SIDE 64\n")
    (tmp_path / "include/reverse.cuh").write_text('#pragma once\n#include "side.h"\n' + kernel.replace("64", "SIDE"))
    (tmp_path / "k.cu").write_text(f"{directive}\n#include <reverse.cuh>\n")
    patch = findings("k.cu", "-I", "include")[0]["patch"]
    assert patch.startswith("--- a/include/reverse.cuh\n")
    apply(patch, tmp_path)
    assert not findings("k.cu", "-I", "include", status=0)


def test_two_mistakes_get_one_patch(findings, tmp_path):
    (tmp_path / "k.cu").write_text("""\
// gridlens: --size 100x70 --format u8 --buffer out:u32:256x1 --args in,out,w,h
template <int Bins> __global__ void count(const unsigned char *in, unsigned *out, int w, int h)
{
    __shared__ unsigned bins[Bins];
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, t = threadIdx.y * 16 + threadIdx.x;
    if (x < w && y < h) bins[in[y * w + x]] += 1;
    __syncthreads();
    atomicAdd(&out[t], bins[t]);
}
template __global__ void count<256>(const unsigned char *, unsigned *, int, int);
""")
    (patch,) = {finding["patch"] for finding in findings("k.cu")}
    apply(patch, tmp_path)
    assert not findings("k.cu", "--save=in=in.npy", "--save=out=out.npy", status=0)
    counts = np.bincount(np.load(tmp_path / "in.npy").ravel(), minlength=256)
    assert np.array_equal(np.load(tmp_path / "out.npy").ravel(), counts)


@pytest.mark.parametrize(
    ("launch", "mended"),
    [
        ("dim3 grid(ceil(w / 16), h / 16);", "dim3 grid((w + 15) / 16, (h + 15) / 16);"),
        ("int n = w / block.x; dim3 grid(n, 5);", "int n = (w + block.x - 1) / block.x; dim3 grid(n, 5);"),
        ("dim3 grid; grid.x = 7; grid.y = h / 16;", "dim3 grid; grid.x = 7; grid.y = (h + 15) / 16;"),
        ("dim3 grid((h + 15) / 16, (w + 15) / 16);", "dim3 grid((w + 15) / 16, (h + 15) / 16);"),
        ("dim3 grid((w + 15) / 16);", "dim3 grid((w + 15) / 16, (h + block.y - 1) / block.y);"),
    ],
)
def test_a_programs_grid_is_mended_without_running_it_again(findings, tmp_path, launch, mended):
    (tmp_path / "p.cu").write_text(f"""#include <cstdio>
{NEGATE}
int main()
{{
    FILE *runs = fopen("runs", "a");
    fputc('x', runs);
    fclose(runs);
    int w = 100, h = 70;
    static float host[7000];
    float *in, *out;
    cudaMalloc(&in, sizeof host);
    cudaMalloc(&out, sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    dim3 block(16, 16);
    {launch}
    negate<<<grid, block>>>(in, out, w, h);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}}
""")
    assert added_lines(findings("p.cu", verb="run")[0]["patch"]) == [mended]
    assert (tmp_path / "runs").read_text() == "x"


def test_a_grid_on_the_command_line_gets_no_patch_to_the_file(findings, tmp_path):
    (tmp_path / "k.cu").write_text("// gridlens: --size 100x70 --format f32 --grid w/bx,h/by\n" + NEGATE)
    assert added_lines(findings("k.cu")[0]["patch"])[0].endswith("--grid (w+bx-1)/bx,(h+by-1)/by")
    (finding,) = findings("k.cu", "--grid=6,4")
    assert finding["patch"] is None and "not tested" in finding["fix"]


def test_an_edit_that_leaves_an_error_is_not_offered(findings, tmp_path):
    (tmp_path / "k.cu").write_text(REVERSE.replace("    out[i]", "    if (i == 7) __trap();\n    out[i]"))
    found = findings("k.cu")
    assert {"race", "trap"} <= {finding["kind"] for finding in found}
    assert not any(finding["patch"] for finding in found)


def test_an_edit_that_harms_another_size_is_not_offered(findings, tmp_path):
    """The grid is right at every size but its own, so swapping its sides would mend one and break the rest."""
    down = "(h+15)/16+2*(w==100)"
    (tmp_path / "k.cu").write_text(
        f"// gridlens: --size 100x70 --format f32 --grid (w+15)/16-2*(w==100),{down}\n{NEGATE}"
    )
    assert added_lines(findings("k.cu")[0]["patch"])[0].endswith(f"--grid (w+bx-1)/bx,{down}")


def test_an_edit_may_not_lead_further_from_what_is_expected(findings, tmp_path):
    (tmp_path / "k.cu").write_text(
        "// gridlens: --size 100x70 --format f32 --buffer in:fill=2 --grid w/bx,h/by\n" + NEGATE
    )
    expected = np.full((70, 100), -2, np.float32)
    np.save(tmp_path / "all.npy", expected)
    expected[64:], expected[:, 96:] = 0, 0
    np.save(tmp_path / "part.npy", expected)
    assert all(finding["patch"] for finding in findings("k.cu", "--expect=all.npy"))
    assert not any(finding["patch"] for finding in findings("k.cu", "--expect=part.npy"))


def test_a_tile_that_is_never_loaded_is_not_cleared(findings, tmp_path):
    (tmp_path / "k.cu").write_text(MENDED.replace("row[threadIdx.x] =", "if (threadIdx.x < 32) row[threadIdx.x] ="))
    assert not any("= 0" in (finding["patch"] or "") for finding in findings("k.cu"))


def test_swapped_axes_change_places_in_the_kernel_and_the_grid(findings, tmp_path):
    cases = os.path.join(os.path.dirname(__file__), "../cases/matrix-sum-x-picks-the-row")
    shutil.copy(f"{cases}.cu", tmp_path / "k.cu")
    (warning,) = findings("k.cu", status=0)
    subprocess.run(["patch", "-sfp1"], cwd=tmp_path, input=warning["patch"].encode(), check=True)
    assert filecmp.cmp(tmp_path / "k.cu", f"{cases}-fixed.cu", shallow=False)


def test_an_unrolled_reduction_gets_a_barrier_after_each_step(findings, tmp_path):
    steps = "".join(f"    if (t < {half}) cell[t] += cell[t + {half}];\n" for half in (32, 16, 8, 4, 2, 1))
    (tmp_path / "k.cu").write_text(f"""\
// gridlens: --size 64x1 --format f32 --buffer out:1x1 --block 64 --grid 1 --args in,out
__global__ void k(const float *in, float *out)
{{
    __shared__ float cell[64];
    int t = threadIdx.x;
    cell[t] = in[t];
    __syncthreads();
{steps}    if (t == 0) *out = cell[0];
}}
""")
    assert added_lines(findings("k.cu")[0]["patch"]) == ["__syncthreads();"] * 5


def test_padding_ends_bank_conflicts(findings, tmp_path):
    shutil.copy(os.path.join(os.path.dirname(__file__), "../verdicts/bank-conflicts.cu"), tmp_path / "k.cu")
    (warning,) = findings("k.cu", status=0)
    assert added_lines(warning["patch"]) == ["__shared__ float tile[32][32 + PAD + 1];"]


def test_a_mistake_that_only_another_size_shows_is_mended_there(findings, tmp_path):
    launch = "int w = 64, h = 32; negate<<<dim3(w / 16, h / 16), dim3(16, 16)>>>(a, b, w, h);"
    (tmp_path / "k.cu").write_text(f"{NEGATE}void go(float *a, float *b) {{ {launch} }}\n")
    (warning,) = findings("k.cu", status=0)
    assert "dim3((w + 15) / 16, (h + 15) / 16)" in warning["patch"]


def test_only_a_finding_costs_another_compile(gridlens, tmp_path):
    counter = tmp_path / "nvcc"
    nvcc = os.environ.get("GRIDLENS_NVCC") or shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    counter.write_text(f'#!/bin/sh\ncase $* in *-ptx*) printf x >> "{tmp_path}/runs";; esac\nexec "{nvcc}" "$@"\n')
    counter.chmod(0o755)
    for text, trials, runs in (MENDED, True, "x"), (REVERSE, False, "x"), (REVERSE, True, "xx"):
        (tmp_path / "k.cu").write_text(text)
        (tmp_path / "runs").write_text("")
        gridlens("check", "k.cu", status=(0, 1), trials=trials, env=os.environ | {"GRIDLENS_NVCC": str(counter)})
        assert (tmp_path / "runs").read_text() == runs


def test_the_key_t_flips_the_picture_between_the_kernel_as_written_and_mended(gridlens, tmp_path):
    def frame(text, keys):
        (tmp_path / "k.cu").write_text(f"// gridlens: --size 100x70 --format f32 --grid {text}\n{NEGATE}")
        gridlens("render", "k.cu", "--no-panel", "--window=240x160", f"--keys={keys}", "-o", "f.png", trials=True)
        return load(tmp_path / "f.png")

    wrong, right = frame("w/bx,h/by", "2"), frame("(w+bx-1)/bx,(h+by-1)/by", "2")
    assert not alike(wrong, right)
    assert alike(frame("w/bx,h/by", "2 t"), right)
    assert alike(frame("w/bx,h/by", "2 t t"), wrong)


def test_a_barrier_for_the_last_warp_is_that_warps_own(findings, tmp_path):
    (tmp_path / "k.cu").write_text("""\
// gridlens: --size 1x1 --format f32 --buffer in:64x1:fill=ramp --block 64 --grid 1 --args in,out
__global__ void total(const float *in, float *out)
{
    __shared__ float sums[64];
    int t = threadIdx.x;
    sums[t] = in[t];
    __syncthreads();
    if (t < 32) {
        for (int step = 32; step > 0; step /= 2) {
            sums[t] += sums[t + step];
        }
    }
    if (t == 0) *out = sums[0];
}
""")
    added = added_lines(findings("k.cu")[0]["patch"])
    assert added.count("__syncwarp();") == 2 and "__syncthreads();" not in added


def test_a_grid_is_rounded_up_through_casts_and_a_late_ceil(findings, tmp_path):
    (tmp_path / "k.cu").write_text(f"""{NEGATE}
void launch(const float *in, float *out, int w, int h)
{{
    const int side = 16;
    negate<<<dim3((int)ceil(w / side), ceil(float(h / side))), dim3(side, side)>>>(in, out, w, h);
}}
""")
    assert "dim3((w + side - 1) / side, (h + side - 1) / side)" in findings("k.cu", "--size", "70x45")[0]["patch"]


@pytest.mark.parametrize(("height", "is_said"), [(20, True), (30, False)])
def test_a_guard_that_was_tried_only_on_a_square_says_so(findings, tmp_path, height, is_said):
    (tmp_path / "k.cu").write_text(f"""__global__ void fill(int *a, int w, int h) {{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    a[y * w + x] = 1;
}}
void launch(int *a) {{ fill<<<dim3(2, 2), dim3(16, 16)>>>(a, 20, {height}); }}
""")
    first = findings("k.cu")[0]
    assert first["patch"] and ("This picture is square" in first["fix"]) == is_said
