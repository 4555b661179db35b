"""With no options, a kernel gets the launch that it was written for, and no launch that hides its mistake."""

import json
import random
import shlex

import numpy as np
import pytest
from kernels import compile_to_ptx
from PIL import Image

W, H = 101, 67
RGB = np.random.default_rng(5).integers(0, 256, (H, W, 3), dtype="u1")
PRELUDE = """
#define XY int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
#define INSIDE XY if (x >= w || y >= h) return; int i = y * w + x;
#define FLAT int i = blockIdx.x * blockDim.x + threadIdx.x;
#define WIDTH 80
#define HEIGHT 48
typedef unsigned char u8;
__constant__ float gains[4];
"""
PICTURES = "u8 *in, u8 *out, int w, int h"

# Correct kernels: parameters, body, and what the options of their launch must hold.
CORRECT = {
    "grey": (PICTURES, "INSIDE out[i] = in[i] * gains[x % 4];", "--format u8 --constant gains=0.25 --block 16,16"),
    "to_grey": (PICTURES, "INSIDE out[i] = in[3 * i] / 2 + in[3 * i + 2] / 2;", "--format u8x3 --buffer out:u8 "),
    "rgba": (PICTURES, "INSIDE for (int k = 0; k < 4; k++) out[4 * i + k] = in[4 * i + k];", "--format u8x4 --block"),
    "alpha_kept": ("u8 *image, int w, int h", "FLAT if (i < w * h) for (int k = 0; k < 3; k++) image[4 * i + k] /= 2;",
                   "--format u8x4 --buffer out:fill=image"),
    "told_channels": (f"{PICTURES}, int channels", "INSIDE out[i] = in[channels * i + 2];", "u8x3 --buffer out:u8 "),
    "to_planes": (PICTURES, "INSIDE for (int k = 0; k < 3; k++) out[k * w * h + i] = in[3 * i + k];", "out:planes"),
    "steps": (f"{PICTURES}, int a, int b", "INSIDE out[y * b + x] = in[y * a + 3 * x];",
              "in:pitch=auto --buffer out:u8:pitch=auto"),
    "flat_with_step": (f"{PICTURES}, int channels, int step",
                       "FLAT if (i < w * h) out[i] = in[i / w * step + i % w * channels + 2];", "in:pitch=auto"),
    "framed": (f"{PICTURES}, int radius", "XY int p = w + 2 * radius; if (x < p && y < h + 2 * radius) out[y * p + x]"
               " = in[min(max(y - radius, 0), h - 1) * w + min(max(x - radius, 0), w - 1)];", "out:size=4+w,4+h"),
    "told_its_tile": (f"{PICTURES}, int tile", "int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile"
                      " + threadIdx.y; if (x < w && y < h) out[y * w + x] = in[y * w + x];", "in,out,w,h,bx"),
    "elements": ("u8 *in, u8 *out, int n", "FLAT if (i < n) out[i] = in[i];", "--grid (w*h*c+bx-1)/bx"),
    "neighbours_in_a_list": ("u8 *in, u8 *out, int n", "FLAT if (i < n) out[i] = i ? in[i - 1] / 2 + in[i] / 2 : 0;",
                             "--block 256"),
    "rows": (PICTURES, "FLAT if (i < h) for (int x = 0; x < w; x++) out[i * w + x] = in[i * w + x];",
             "--grid (h+bx-1)/bx"),
    "block_a_row": (PICTURES, "for (int x = threadIdx.x; x < w; x += blockDim.x) out[blockIdx.x * w + x] = in[x];",
                    "--grid h "),
    "warp_a_row": (PICTURES, "FLAT if (i / 32 < h) for (int x = i % 32; x < w; x += 32) out[i / 32 * w + x] = in[x];",
                   "--grid (h*32+bx-1)/bx"),
    "block_a_pixel": (PICTURES, "out[blockIdx.y * w + blockIdx.x] = in[0];", "--block 1 "),
    "x_is_the_row": (PICTURES, "XY if (x < h && y < w) out[x * w + y] = in[0];", "--grid (h+bx-1)/bx,(w+by-1)/by"),
    "z_is_the_channel": (PICTURES, "INSIDE out[3 * i + threadIdx.z] = in[3 * i + threadIdx.z];", "--block 16,16,3"),
    "batch": (PICTURES, "INSIDE out[blockIdx.z * w * h + i] = in[blockIdx.z * w * h + i];", f"--size {W}x{H}x10"),
    "transposed": (PICTURES, "INSIDE out[x * h + y] = in[i];", "out:size=h,w"),
    "tiles": (PICTURES, "int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;"
              " if (x < w && y < h) out[y * w + x] = in[0];", "--block 32,32"),
    "flat_guard_first": ("u8 *in, u8 *out, int n", "XY u8 v = 0; for (int k = 0; k < gridDim.x; k++) {"
                         " int i = (k * 16 + threadIdx.y) * n + x; if (i < n * n) v ^= in[i]; }"
                         " if (x < n && y < n) out[y * n + x] = v;", "--grid (w+bx-1)/bx,(w+by-1)/by"),
    "rows_of_a_tile": (PICTURES, "int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;"
                       " for (int k = 0; k < 32; k += 8) if (x < w && y + k < h) out[(y + k) * w + x] = in[0];",
                       "--block 32,8"),
    "aprons": (PICTURES, "__shared__ u8 t[18][18]; int a = threadIdx.x, b = threadIdx.y;"
               " int x = blockIdx.x * 16 + a - 1, y = blockIdx.y * 16 + b - 1; t[b][a] = in[a]; __syncthreads();"
               " if (a % 17 && b % 17 && x < w && y < h) out[y * w + x] = t[b + 1][a + 1];",
               "--block 18,18 --grid (w+15)/16,(h+15)/16"),
    "sized_by_tile": (PICTURES, "__shared__ u8 t[32][32]; XY t[threadIdx.y][threadIdx.x] = in[0]; __syncthreads();"
                      " if (x < w && y < h) out[y * w + x] = t[threadIdx.y][31 - threadIdx.x];", "--block 32,32"),
    "dynamic": (PICTURES, "extern __shared__ u8 t[]; if (!threadIdx.y) t[threadIdx.x] = 1; __syncthreads();"
                " INSIDE out[i] = t[0];", "--shared 49152"),
    "filtered": (f"{PICTURES}, float *filter", "INSIDE float sum = 0; for (int k = 0; k < 25; k++) sum += filter[k];"
                 " out[i] = in[i] / 2 * sum;", "filter:f32:5x5:fill=1.0/25"),
    "blurred": (f"{PICTURES}, int a, float sigma", "INSIDE float sum = 0; for (int k = -a; k <= a; k++)"
                " sum += in[y * w + min(max(x + k, 0), w - 1)]; out[i] = sum / (2 * a + 1) / sigma;", "in,out,w,h,3,1"),
    "valid_part": (f"{PICTURES}, int ksize", "XY int v = w - ksize + 1; if (x < v && y < h - ksize + 1)"
                   " out[y * v + x] = in[(y + ksize - 1) * w + x + ksize - 1];", "out:size=w-2,h-2"),
    "built_in_size": ("u8 *in, u8 *out", "XY out[y * WIDTH + x] = in[y * WIDTH + x] + (y >= HEIGHT ? 0 : 1) / 2;"
                      " if (y < HEIGHT && x < WIDTH) out[y * WIDTH + x] = 1;", "--size 80x48 --format u8 "),
    "square": ("float *A, float *C, int N", "XY if (x < N && y < N) C[y * N + x] = A[x * N + y];", "out:size=w,w"),
    "product": ("float *A, float *B, float *C, int p, int q, int r", "XY if (y >= p || x >= r) return; float sum = 0;"
                " for (int k = 0; k < q; k++) sum += A[y * q + k] * B[k * r + x]; C[y * r + x] = sum;", "h,w,w+h"),
    "halved": (PICTURES, "XY if (x < w / 2 && y < h / 2) out[y * (w / 2) + x] = in[2 * y * w + 2 * x];",
               "out:size=w/2,h/2"),
    "resized": ("u8 *a, int aw, int ah, u8 *b, int bw, int bh",
                "XY if (x < bw && y < bh) b[y * bw + x] = a[y * ah / bh * aw + x * aw / bw];", "--format u8 "),
    "reduced": ("float *in, float *out, int n", "FLAT if (i < n && !threadIdx.x) out[blockIdx.x] = in[i];",
                "size=(w*h*c+bx-1)/bx,1"),
    "in_fours": ("float *in, float *out, int n", "FLAT if (i < n / 4) ((float4 *)out)[i] = ((float4 *)in)[i];"
                 " if (!i) for (int k = n / 4 * 4; k < n; k++) out[k] = in[k];", "--args in,out,w*h"),
    "taken_apart": (f"{PICTURES}, int channels, int a", "FLAT if (i >= a) return; int x = i % w, y = i / w % h;"
                    " out[i] = in[(y * w + x) * channels + i / w / h];", "--args in,out,w,h,c,w*h*c"),
    "doubled": (PICTURES, "XY if (x < 2 * w && y < 2 * h) out[y * 2 * w + x] = in[y / 2 * w + x / 2];", "size=2*w,2*h"),
    "pitch_divided_last": ("float *in, float *out, size_t pitch, int w, int h",
                           "INSIDE out[y * pitch / sizeof(float) + x] = in[(y * pitch + x * 4) / 4];", "pitch=auto"),
    "box": ("u8 *img, int w, int h, int x1, int y1, int x2, int y2",
            "INSIDE if (x >= x1 && x <= x2 && y >= y1 && y <= y2) img[i] = 1;", "out,w,h,0,0,w,h"),
    "masked": ("float *img, bool *mask, int w, int h", "INSIDE if (!mask[i]) img[i] = 0;", "fill=index%2"),
    "ghost_cells": (PICTURES, "XY int p = (y + 1) * (w + 2) + x + 1; if (x < w && y < h) out[p] = in[p + w + 3];",
                    "out:size=w+2,h+2"),
    "gathered": ("float *in, long long *at, float *out, int n", "FLAT if (i < n) out[i] = in[at[i]];", "fill=zero"),
    "cropped": ("u8 *in, u8 *out, int srcW, int srcH, int x0, int y0, int cropW, int cropH",
                "XY if (x < cropW && y < cropH) out[y * cropW + x] = in[(y + y0) * srcW + x + x0];", "w,h,0,0,w,h"),
    "counted": ("u8 *in, int *out, int n", "FLAT if (i < n) atomicAdd(&out[in[i]], 1);", "out:i32:256x1"),
    "only_reads": ("u8 *in, int n", "FLAT if (i < n && in[i] == n) __trap();", "--args in,"),
}  # fmt: skip

# Mistakes that some other launch would hide, and the kind of error that must survive.
FAULTY = {
    "one_tap_too_many": (f"{PICTURES}, u8 *taps, int ksize", "INSIDE int s = 0; for (int j = 0; j < ksize; j++)"
                         " for (int k = 0; k <= ksize; k++) s ^= taps[j * ksize + k]; out[i] = in[i] ^ s;",
                         "out-of-bounds"),
    "no_guard": (PICTURES, "XY out[y * w + x] = in[0] + h;", "out-of-bounds"),
    "guard_lets_one_past": (PICTURES, "XY if (x <= w && y <= h) out[y * w + x] = in[0];", "out-of-bounds"),
    "over_the_edge": (PICTURES, "INSIDE out[i] = in[i] / 4 + in[i + w] / 4 + in[i + 1] / 4;", "out-of-bounds"),
    "by_height": (PICTURES, "INSIDE out[y * h + x] = in[i];", "contested"),
    "grey_rows": (PICTURES, "INSIDE for (int k = 0; k < 3; k++) out[y * w + x * 3 + k] = in[y * w + x * 3 + k];",
                          "unwritten"),
    "one_row_only": (PICTURES, "FLAT if (i < w) out[i] = in[i] + h;", "unwritten"),
    "pitch_unused": (f"{PICTURES}, size_t dst_pitch", "INSIDE out[i] = in[i];", "padding"),
    "channels_unused": (f"{PICTURES}, int channels", "INSIDE out[i] = in[i];", "unwritten"),
    "no_apron": (PICTURES, "__shared__ u8 t[16][16]; INSIDE t[threadIdx.y + 1][threadIdx.x] = in[i];"
                 " out[i] = t[threadIdx.y + 1][threadIdx.x ^ gridDim.z >> 1];", "out-of-bounds"),
    "unscaled_block": ("u8 *in, u8 *out, int n", "int i = blockIdx.x + threadIdx.x; if (i < n) out[i] = in[i];",
                       "contested"),
    "other_axis_of_the_block": (PICTURES, "int y = blockIdx.x * blockDim.x + threadIdx.y; if (y < h)"
                                " for (int x = threadIdx.x; x < w; x += blockDim.x) out[y * w + x] = in[x];",
                                "unwritten"),
    "square_only": ("float *A, float *B, float *C, int p, int q, int r", "XY if (y >= p || x >= r) return;"
                    " float sum = 0; for (int k = 0; k < q; k++) sum += A[y * r + k] * B[k * r + x];"
                    " C[y * r + x] = sum;", "out-of-bounds"),
    "resized_by_source": ("u8 *a, int aWidth, int aHeight, u8 *b, int bWidth, int bHeight",
                          "XY if (x < bWidth && y < bHeight)"
                          " b[y * aWidth + x] = a[y * aHeight / bHeight * aWidth + x * aWidth / bWidth];",
                          "contested"),
    "read_by_target": ("u8 *a, int srcW, int srcH, u8 *b, int dstW, int dstH", "XY if (x < dstW && y < dstH)"
                       " b[y * dstW + x] = a[y * srcH / dstH * dstW + min(x * srcW / dstW, srcW - 1)];",
                       "out-of-bounds"),
    "not_clamped": ("u8 *a, int aw, int ah, u8 *b, int bw, int bh", "XY if (x < bw && y < bh)"
                    " b[y * bw + x] = a[(y * ah / bh + 1) * aw + x * aw / bw];", "out-of-bounds"),
    "others_pitch": (f"{PICTURES}, int srcStep, int dstStep", "INSIDE out[y * srcStep + x] = in[y * srcStep + x];",
                     "padding"),
    "filter_read_too_far": (f"{PICTURES}, float *filter, int ksize", "INSIDE float sum = 0;"
                            " for (int k = 0; k <= ksize; k++) sum += filter[k]; out[i] = in[i] / 2 * sum;",
                            "out-of-bounds"),
}  # fmt: skip

# Whether these are wrong depends on what they are given.
IN_DOUBT = {
    "scattered": ("int *to, u8 *out, int n", "FLAT if (i < n) out[to[i]] = i & 1;", "from data"),
    "sheared": (f"{PICTURES}, float a", "INSIDE out[i] = in[i + (int)(y * a)];", "arguments that gridlens made up"),
}


def random_kernel(rng):
    """A copy between two random layouts, whose numbers have names that say nothing; and the same with a mistake."""
    w, h = rng.sample("abefg", 2)
    numbers = [f"int {w}", f"int {h}"]
    parameters = ["const float *p", "float *q", *numbers]
    rng.shuffle(parameters)
    channels = rng.choice([1, 2, 3, 4])
    across, down = rng.choice(["xy", "yx"])
    threads = rng.choice([
        f"int x = blockIdx.{across} * blockDim.{across} + threadIdx.{across},"
        f" y = blockIdx.{down} * blockDim.{down} + threadIdx.{down};",
        f"FLAT int x = i % {w}, y = i / {w};",
    ])  # fmt: skip

    def index(planes, row=w):
        return f"(k * {h} + y) * {row} + x" if planes else f"(y * {row} + x) * {channels} + k"

    def body(guard=f"x < {w} && y < {h}", shift="", row=w):
        copy = f"q[{index(stored, row)}] = p[{index(loaded)}{shift}];"
        return f"{threads} if ({guard}) for (int k = 0; k < {channels}; k++) {copy}"

    loaded, stored = rng.random() < 0.3, rng.random() < 0.3
    mistake = rng.choice([{"guard": f"x < {w} && y <= {h}"}, {"shift": " + 1"}, {"row": h}])
    return (", ".join(parameters), body(), channels), (", ".join(parameters), body(**mistake), None)


RANDOM = [random_kernel(random.Random(seed)) for seed in range(24)]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inference")
    kernels = {**CORRECT, **FAULTY, **IN_DOUBT}
    for seed, (right, wrong) in enumerate(RANDOM):
        kernels |= {f"right{seed}": right, f"wrong{seed}": wrong}
    text = "".join(f"__global__ void {name}({parts[0]})\n{{ {parts[1]} }}\n" for name, parts in kernels.items())
    Image.fromarray(RGB).save(folder / "photo.png")
    return folder / "photo.png", compile_to_ptx(folder / "all.cu", PRELUDE + text, "-lineinfo")


def kinds(report, severity):
    return {finding["kind"] for finding in report["findings"] if finding["severity"] == severity}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_kernel_gets_its_launch_and_the_line_gives_it_again(check, files, name):
    report = check(*files, "--entry", name, status=0)
    options = shlex.split(report["launch"]["options"])
    assert CORRECT[name][2] in " ".join(options)
    again = check(*files, *options)
    assert (again["buffers"], again["memory"]) == (report["buffers"], report["memory"])


@pytest.mark.parametrize("name", FAULTY)
def test_inference_hides_no_mistake(check, files, name):
    assert FAULTY[name][2] in kinds(check(*files, "--entry", name, status=1), "error")


@pytest.mark.parametrize("name", IN_DOUBT)
def test_what_rests_on_a_guess_is_a_warning_that_says_so(check, files, name):
    first = check(*files, "--entry", name, status=0)["findings"][0]
    assert (first["severity"], first["cause"]) == ("warning", "unknown")
    assert IN_DOUBT[name][2] in first["message"]


def test_a_filter_that_is_overrun_keeps_its_size(check, files):
    assert "taps:3x3" in check(*files, "--entry=one_tap_too_many", status=1)["launch"]["options"]


def test_a_given_number_is_no_guess(check, files):
    assert kinds(check(*files, "--entry=sheared", "--args=a=1", status=1), "error") == {"out-of-bounds"}
    assert not kinds(check(*files, "--entry=sheared", "--args=a=0", status=0), "warning")


@pytest.mark.parametrize("seed", range(len(RANDOM)))
def test_random_layouts_pass_and_their_mistakes_do_not(check, files, seed):
    report = check(*files, f"--entry=right{seed}", status=0)
    assert {buffer["elements"] for buffer in report["buffers"].values()} == {W * H * RANDOM[seed][0][2]}
    check(*files, f"--entry=wrong{seed}", status=1)


def test_what_is_given_stays(check, files):
    report = check(*files, "--entry=elements", "--block=64", "--size=10x9", "--format=u8x2", status=0)
    assert (report["launch"]["block"], report["launch"]["grid"]) == ([64, 1, 1], [3, 1, 1])


def test_given_arguments_keep_the_size_of_in_and_out_unless_fitting(check, files):
    words = (*files, "--entry=transposed", "--args=in,out,w,h")
    assert check(*words)["buffers"]["out"]["size"] == [W, H]
    assert check(*words, "--fit", status=0)["buffers"]["out"]["size"] == [H, W]


def test_five_options_state_the_launch(check, files):
    stated = ("--size=40x30", "--format=u8x4", "--block=16,16", "--grid=3,2", "--args=in,out,w,h")
    assert check(*files, "--entry=dynamic", *stated, status=1)["launch"]["shared_bytes"] == 0


def test_the_verdict_starts_with_what_was_assumed(gridlens, files):
    assert "turned to grey" in gridlens("check", *files, "--entry=grey").stdout.splitlines()[1]
    assert "a=3, sigma=1" in "".join(gridlens("check", *files, "--entry=blurred").stdout.splitlines()[1:5])


def test_only_a_kernel_that_reads_a_constant_is_told_that_it_is_empty(gridlens, files):
    assert "--constant gains=" in gridlens("check", *files, "--entry=grey").stdout
    assert "--constant" not in gridlens("check", *files, "--entry=to_grey").stdout


def test_the_other_commands_infer_too(gridlens, check, files, tmp_path):
    check(*files, "--entry=to_grey", "--awkward", status=0)
    shapes = json.loads(gridlens("sweep", *files, "--entry=elements", "--json").stdout)["shapes"]
    assert shapes and not any(shape["faulty"] for shape in shapes)
    for name, given in (("inferred", []), ("given", ["--format=u8x3", "--buffer=out:u8"])):
        gridlens("render", *files, "--entry=to_grey", *given, "--no-panel", "--window=200x150", "-o", f"{name}.png")
    assert len({path.read_bytes() for path in tmp_path.glob("*.png")}) == 1


def test_an_array_gives_its_size_to_an_added_buffer(check, files, tmp_path):
    np.save(tmp_path / "weights.npy", np.full((7, 5), 0.5, "f4"))
    report = check(*files, "--entry=filtered", "--buffer=filter:fill=weights.npy", status=0)
    assert report["buffers"]["filter"]["size"] == [5, 7]


HOST = """
#define KERNEL(name) __global__ void name(float *in, float *out, int n, float gain) \\
    { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = gain * in[i]; }
KERNEL(plain) KERNEL(literal) KERNEL(huge) KERNEL(short_of_memory) KERNEL(asserted)
__global__ void interior(float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) out[i] = in[i - 1] + in[i + 1];
}
__global__ void planar(float *out, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) out[y * w + x] = 1;
}
void flat(float *out, int w, int h) { planar<<<(w * h + 255) / 256, 256>>>(out, w, h); }
void check(int m, float *a, float *b) { assert(m % 128 == 0); asserted<<<m / 128, 128>>>(a, b, m, 1); }
int main()
{
    int n = 1000, many = (1 << 26) + 5;
    float *a, *b, *small, *big;
    cudaMalloc(&a, n * sizeof(float));
    cudaMalloc(&b, n * sizeof(float));
    cudaMalloc(&small, n);
    cudaMalloc(&big, many * sizeof(float));
    cudaMemset(b, 0, n * sizeof(float));
    interior<<<(n + 63) / 64, 64>>>(a, b, n);
    plain<<<(n + 63) / 64, 64>>>(a, b, n, 2.5f);
    literal<<<3, 256>>>(a, b, n, 1);
    short_of_memory<<<(n + 63) / 64, 64>>>(a, small, n, 1);
    huge<<<many / 256, 256>>>(big, big, many, 1);
}
"""


def test_the_files_own_launch_comes_before_what_suits(check, tmp_path):
    (tmp_path / "own.cu").write_text("#include <cassert>" + HOST)
    reports = {report["launch"]["kernel"]: report for report in check("own.cu", status=1)["launches"]}
    errors = {name: kinds(report, "error") for name, report in reports.items()}
    assert errors == {"plain": set(), "literal": {"unwritten"}, "huge": {"unwritten"}, "asserted": set(),
                      "short_of_memory": {"out-of-bounds"}, "interior": set(), "planar": {"unwritten"}}  # fmt: skip
    assert "--size 1000x1 " in reports["plain"]["launch"]["options"]
    assert "2.5f" in reports["plain"]["launch"]["options"]
    assert reports["huge"]["buffers"]["out"]["unwritten"] == 5
    assert reports["huge"]["buffers"]["out"]["elements"] < 1 << 22
    assert kinds(reports["interior"], "note") == {"unwritten"}
    assert check("own.cu", "--entry=literal", "--fit", status=0)["launch"]["block"] == [256, 1, 1]


@pytest.mark.parametrize("option", ["--buffer=spare:16x1", "--grid=(w+bx-1)/bx"])
def test_a_grid_or_a_buffers_shape_leaves_the_size_to_the_file(check, tmp_path, option):
    (tmp_path / "own.cu").write_text("#include <cassert>" + HOST)
    report = check("own.cu", "--entry=plain", option, status=0)
    assert "--size 1000x1 " in report["launch"]["options"]


def test_a_kernel_that_takes_no_size_is_to_fill_what_the_file_allocates(check, tmp_path):
    (tmp_path / "ten.cu").write_text("""__global__ void fill(int *a) { a[5 * threadIdx.y + threadIdx.x] = 1; }
        int main() { int *a; cudaMalloc(&a, 10 * sizeof(int)); fill<<<1, BLOCK>>>(a); }""")
    assert check("ten.cu", "-DBLOCK=5", status=1)["buffers"]["out"]["unwritten"] == 5
    assert check("ten.cu", "-DBLOCK=10", status=0)["findings"] == []


def test_an_allocation_tells_how_many_rows_of_a_compiled_length_there_are(check, tmp_path):
    (tmp_path / "rows.cu").write_text("""__global__ void fill(int *a) {
            a[(blockIdx.y * 32 + threadIdx.y) * 70 + blockIdx.x * 32 + threadIdx.x] = 1; }
        int main() { int *a; cudaMalloc(&a, 70 * 45 * sizeof(int)); fill<<<dim3(3, 2), dim3(32, 32)>>>(a); }""")
    report = check("rows.cu", status=1)
    assert (report["buffers"]["out"]["size"], report["findings"][0]["cause"]) == ([70, 45], "missing-guard")


def test_a_block_that_grows_with_the_picture_is_warned_of(check, tmp_path):
    (tmp_path / "order.cu").write_text("""__global__ void fill(int *a, int w, int h) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x < w && y < h) a[y * w + x] = 1; }
        void launch(int *a, int w, int h) {
            dim3 block(16, 16), grid((w + 15) / 16, (h + 15) / 16); fill<<<FIRST, SECOND>>>(a, w, h); }""")
    assert kinds(check("order.cu", "-DFIRST=block", "-DSECOND=grid", status=0), "warning") == {"rejected-launch"}
    assert check("order.cu", "-DFIRST=grid", "-DSECOND=block", status=0)["findings"] == []


@pytest.mark.parametrize("row, cause", [("w", "missing-guard"), ("gridDim.x * blockDim.x", "wrong-row-stride")])
def test_a_kernel_that_is_passed_no_height_has_the_rows_that_are_allocated(check, tmp_path, row, cause):
    kernel = f"""__global__ void fill(int *a, int w) {{
        a[(blockIdx.y * blockDim.y + threadIdx.y) * {row} + blockIdx.x * blockDim.x + threadIdx.x] = 1; }}\n"""
    host = "int main() { int *a; cudaMalloc(&a, 70 * 45 * sizeof(int)); fill<<<dim3(3, 2), dim3(32, 32)>>>(a, 70); }"
    for text, size in (kernel + host, [70, 45]), (kernel, [600, 375]):
        (tmp_path / "rows.cu").write_text(text)
        report = check("rows.cu", "--no-trials", status=1)
        assert (report["buffers"]["out"]["size"], report["findings"][0]["cause"]) == (size, cause)


@pytest.mark.parametrize(
    "row, copy, causes",
    [
        ("70", "cudaMemcpy2D(h, 280, a, pitch, 280, 45, cudaMemcpyDeviceToHost)", ["pitch-ignored"]),
        ("pitch / 4", "cudaMemcpy2D(h, 280, a, pitch, 280, 45, cudaMemcpyDeviceToHost)", []),
        ("70", "cudaMemcpy(h, a, 280 * 45, cudaMemcpyDeviceToHost)", []),
    ],
)
def test_a_pitched_allocation_is_padded_though_the_kernel_is_not_told(check, tmp_path, row, copy, causes):
    (tmp_path / "pitched.cu").write_text(f"""__global__ void fill(int *a, int w, int h) {{
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x < w && y < h) a[y * w + x] = 1; }}
        int h[45][70];
        int main() {{ int *a; size_t pitch; cudaMallocPitch(&a, &pitch, 70 * sizeof(int), 45);
            fill<<<dim3(({row} + 31) / 32, 2), dim3(32, 32)>>>(a, {row}, 45); {copy}; }}""")
    report = check("pitched.cu", "--no-trials", status=len(causes))
    assert [finding["cause"] for finding in report["findings"]][:1] == causes


HOSTED = """__global__ void fill(float *a, size_t pitch, int w, int h) {{
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x < w && y < h) {row}[x] = 1; }}
    int main() {{ float *a; size_t pitch; int w = 70, h = 45; {allocation};
        fill<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, {pitch}, w, h); }}"""
IN_BYTES, IN_ELEMENTS = "((float *)((char *)a + y * pitch))", "(a + y * pitch)"
PITCHED = "cudaMallocPitch(&a, &pitch, w * sizeof(float), h)"


@pytest.mark.parametrize(
    ("row", "allocation", "pitch", "wanted"),
    [
        (IN_BYTES, PITCHED, "pitch", None),
        (IN_ELEMENTS, PITCHED, "pitch / sizeof(float)", None),
        (IN_ELEMENTS, PITCHED, "pitch", "The pitch counts bytes"),
        (IN_BYTES, PITCHED, "pitch / sizeof(float)", "4 times too small"),
        (IN_BYTES, "cudaMallocPitch(&a, &pitch, w, h)", "pitch", "45 rows of 17 pixels"),
        (IN_BYTES, "cudaMallocPitch(&a, &pitch, h * 4, w)", "pitch", "70 rows of 45 pixels"),
        (IN_ELEMENTS, "cudaMalloc(&a, w * h)", "w", "room for 787 pixels"),
        (IN_ELEMENTS, "a = (float *)malloc(w * h * 4)", "w", "the host's own memory"),
        (IN_ELEMENTS, "a = new float[w * h]", "w", "the host's own memory"),
        (IN_ELEMENTS, "float b[45][70]; b[0][0] = 1; a = (float *)b", "w", "the host's own memory"),
        (IN_ELEMENTS, "a = (float *)malloc(w * h * 4); cudaMalloc(&a, w * h * 4)", "w", None),
        (IN_ELEMENTS, "a = (float *)malloc(w * h * 4); cudaHostRegister(a, w * h * 4, 0)", "w", None),
    ],
)
def test_the_memory_and_the_pitch_are_those_that_the_file_passes(check, tmp_path, row, allocation, pitch, wanted):
    (tmp_path / "hosted.cu").write_text(HOSTED.format(row=row, allocation=allocation, pitch=pitch))
    findings = check("hosted.cu", status=int(bool(wanted)))["findings"]
    assert wanted in findings[0]["message"] if wanted else not findings


PIXELWISE = """__global__ void k(const unsigned char *src, unsigned char *dst, int w, int h{more}) {{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * w + x;
    if (x >= w || y >= h) return;
    {body}; }}"""


@pytest.mark.parametrize("options", [[], ["--buffer", "in:u8x3"]])
def test_channels_that_lack_their_factor_are_not_taken_for_neighbours(check, tmp_path, options):
    body = "dst[i] = (src[i] + src[i + 1] + src[i + 2]) / 3"
    (tmp_path / "grey.cu").write_text(PIXELWISE.format(more="", body=body))
    assert check("grey.cu", *options, status=1)["findings"][0]["cause"] == "wrong-channel-stride"


@pytest.mark.parametrize(
    ("guard", "kinds"),
    [("u >= 0 && v >= 0 && u < w && v < h", []), ("u < w && v < h", ["out-of-bounds"]), ("true", ["out-of-bounds"])],
)
def test_a_rotation_is_also_tried_at_an_angle(check, tmp_path, guard, kinds):
    body = f"""float c = cosf(angle), s = sinf(angle);
        int u = (x - w / 2) * c - (y - h / 2) * s + w / 2, v = (x - w / 2) * s + (y - h / 2) * c + h / 2;
        if ({guard}) dst[i] = src[v * w + u]"""
    (tmp_path / "turn.cu").write_text(PIXELWISE.format(more=", float angle", body=body))
    assert [finding["kind"] for finding in check("turn.cu", status=0)["findings"]] == kinds


@pytest.mark.parametrize("table", ["const int", "static __constant__ int", "static __device__ int"])
def test_offsets_from_the_kernels_own_table_are_no_made_up_data(check, tmp_path, table):
    body = f"{table} down[] = {{-1, 0, 1, 0}}; dst[i] = src[(y + down[x % 4]) * w + x]"
    (tmp_path / "table.cu").write_text(PIXELWISE.format(more="", body=body))
    assert check("table.cu", status=1)["findings"][0]["kind"] == "out-of-bounds"


@pytest.mark.parametrize("sides", ["n = m = k = 2048", "n = 1024, m = k = 2048"])
def test_a_side_that_only_the_grid_uses_shrinks_with_the_rest(check, tmp_path, sides):
    (
        tmp_path / "product.cu"
    ).write_text(f"""__global__ void product(float *a, float *b, float *c, int n, int m, int k) {{
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; float sum = 0;
            for (int i = 0; i < k; i++) sum += a[y * k + i] * b[i * m + x];
            c[y * m + x] = sum; }}
        void launch(float *a, float *b, float *c) {{
            int n, m, k; {sides}; product<<<dim3(m / 16, n / 16), dim3(16, 16)>>>(a, b, c, n, m, k); }}""")
    check("product.cu", status=0)


@pytest.mark.parametrize(
    ("shape", "index", "status"),
    [((30, 40, 6), "i * channels + c", 0), ((30, 40, 6), "i + c", 1), ((6, 30, 40), "c * w * h + i", 0)],
)
def test_three_axes_are_one_picture_for_a_kernel_that_takes_channels(check, tmp_path, shape, index, status):
    np.save(tmp_path / "six.npy", np.zeros(shape, np.uint8))
    body = f"for (int c = 0; c < channels; c++) dst[{index}] = src[{index}]"
    (tmp_path / "copy.cu").write_text(PIXELWISE.format(more=", int channels", body=body))
    assert "--size 40x30 --format u8x6" in check("six.npy", "copy.cu", status=status)["launch"]["options"]


def test_an_allocation_is_not_sized_by_a_number_that_was_made_up(check, tmp_path):
    (tmp_path / "rows.cu").write_text("""__global__ void fill(float *a, int m, int n) {
            a[blockIdx.y * n + blockIdx.x * blockDim.x + threadIdx.x] = 1; }
        void launch(int m, int n) { float *a; cudaMalloc(&a, m * n * 4); fill<<<dim3(n / 32, m), 32>>>(a, m, n); }""")
    check("rows.cu", "--size", "64x20", status=0)


PIXEL = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"
# The source, and the kinds of its findings. Each has a guess that could hide a mistake, or make one up.
GUESSES = {
    "mask in constant memory": (f"""__constant__ unsigned char mask[9];
        __global__ void k(const float *in, float *out, int w, int h) {{ {PIXEL} if (x >= w || y >= h) return;
            float most = 0; for (int i = 0; i < 3; i++) if (mask[i]) most = fmaxf(most, in[(y + i) * w + x]);
            out[y * w + x] = most; }}""", ["out-of-bounds"]),
    "weights in constant memory": (f"""__constant__ float weights[2];
        __global__ void k(const float *in, float *out, int w, int h) {{ {PIXEL} if (x >= w || y >= h) return;
            out[y * w + x] = in[y * w + x] * weights[0] / (weights[0] + weights[1]); }}""", []),
    "allocation with room to spare": (f"""
        __global__ void k(const float *in, float *out, int w, int h) {{ {PIXEL} if (x >= w || y >= h) return;
            out[y * w + x] = in[y * w + x] + in[y * w + min(x + 1, w)]; }}
        void launch(int w, int h) {{ float *a, *b; cudaMalloc(&a, w * h * 16); cudaMalloc(&b, w * h * 4);
            k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, b, w, h); }}""", ["out-of-bounds"]),
    "stride that is not needed": (f"""
        __global__ void k(const float *in, float *out, int w, int h, int step) {{ {PIXEL}
            if (x < w && y < h) out[y * w + x] = in[y * w + x]; }}
        void launch(int w, int h, int step) {{ float *a, *b; cudaMalloc(&a, w * h * 4); cudaMalloc(&b, w * h * 4);
            k<<<dim3((w + 15) / 16, (h + 15) / 16), dim3(16, 16)>>>(a, b, w, h, step); }}""", []),
    "block as wide as a row": ("""
        __global__ void k(const float *in, float *out, int rows, int cols) {
            int i = blockIdx.x * cols + threadIdx.x; if (i / cols < rows) out[i] = in[i]; }
        void launch(float *a, float *b, int rows, int cols) { k<<<rows, cols>>>(a, b, rows, cols); }""", []),
    "grid compiled in": ("""__global__ void k(const float *in, float *out, int w, int h) {
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < w * h; i += 12 * 1024) out[i] = in[i]; }""", []),
    "one number for a filter's sides": (f"""struct Matrix {{ float *p; int rows, cols; }};
        __global__ void k(float *a, float *b, float *c, int aRows, int aCols, int bRowsCols, int cRows, int cCols) {{
            {PIXEL} if (x >= cCols || y >= cRows) return; float sum = 0;
            for (int j = 0; j < bRowsCols; j++) for (int i = 0; i < bRowsCols; i++)
                sum += a[(y + j) * aCols + x + i] * b[j * bRowsCols + i];
            c[y * cCols + x] = sum; }}
        void launch(Matrix *a, Matrix *b, Matrix *c) {{
            dim3 grid((c->cols + 31) / 32, (c->rows + 31) / 32);
            k<<<grid, dim3(32, 32)>>>(a->p, b->p, c->p, a->rows, a->cols, b->rows, c->rows, c->cols); }}""", []),
    "table that is the only output": ("""__device__ unsigned char table[256];
        __global__ void k(float gain) { int i = blockIdx.x * blockDim.x + threadIdx.x; table[i] = i * gain; }
        void launch() { k<<<8, 32>>>(0.5f); }""", []),
    "too few bins for a picture": ("""__global__ void k(const unsigned char *image, int *bins, int n) {
        __shared__ int own[64]; own[threadIdx.x] = 0; __syncthreads();
        int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) atomicAdd(&own[image[i]], 1);
        __syncthreads(); atomicAdd(&bins[threadIdx.x], own[threadIdx.x]); }""", ["out-of-bounds"]),
}  # fmt: skip


@pytest.mark.parametrize("name", GUESSES)
def test_a_guess_neither_hides_a_mistake_nor_makes_one_up(check, tmp_path, name):
    source, kinds = GUESSES[name]
    (tmp_path / "k.cu").write_text(source)
    assert [finding["kind"] for finding in check("k.cu", status=int(bool(kinds)))["findings"]] == kinds


def test_a_picture_of_labels_may_index_a_short_table(check, tmp_path):
    (tmp_path / "k.cu").write_text(
        GUESSES["too few bins for a picture"][0].replace("image", "label_image")
        + f"""__constant__ float palette[21];
        __global__ void paint(const unsigned char *image, float *out, int w, int h) {{ {PIXEL}
            if (x < w && y < h) out[y * w + x] = palette[image[y * w + x]]; }}"""
    )
    assert len(check("k.cu", status=0)["launches"]) == 2


def test_host_code_is_left_out_of_a_header_with_the_files_own_name(check, tmp_path):
    (tmp_path / "k.cuh").write_text("float run(cv::Mat picture);\n")
    (tmp_path / "k.cu").write_text('#include "k.cuh"\n__global__ void k(float *out) { out[threadIdx.x] = 1; }\n')
    assert check("k.cu", status=0)["findings"] == []
