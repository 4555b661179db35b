"""Wrong reads and wrong values are found, and the correct kernels that look most like them stay quiet."""

import numpy as np
import pytest
from kernels import compile_to_ptx

KINDS = {"unwritten", "wrapped", "unread", "overflow", "not-finite", "zero-divisor", "undecided"}
PRELUDE = """
#include <cuda_fp16.h>
typedef unsigned char u8;
#define XY int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
#define INSIDE XY if (x >= w || y >= h) return; int i = y * w + x;
#define FLAT int i = blockIdx.x * blockDim.x + threadIdx.x;
#define CLAMP(v, n) min(max(v, 0), (n) - 1)
#define AROUND(r) for (int b = -(r); b <= (r); b++) for (int a = -(r); a <= (r); a++)
#define TILE(value) __shared__ float t[18][18]; XY int tx = threadIdx.x, ty = threadIdx.y; \\
    for (int k = ty * 16 + tx; k < 324; k += 256) { \\
        int u = x - tx + k % 18 - 1, v = y - ty + k / 18 - 1; t[k / 18][k % 18] = value; } \\
    __syncthreads(); if (x >= w || y >= h) return; float s = 0;
"""
FLOATS = "const float *in, float *out, int w, int h"
BYTES = "const u8 *in, u8 *out, int w, int h"
TWO = "const float *in, float *out, float *more, int w, int h"
LINEAR = "--block 256 --grid (w*h+255)/256"
WHOLE = "--buffer in:size=w,h --buffer out:size=w,h"  # where the index would suggest other sizes
BATCH = f"--size 48x160 --block 16,16 --grid 3,3,4 --args in,out,w,h/4 {WHOLE}"
ROW_A_THREAD = "--block 32 --grid (h+31)/32"

# Parameters, body, and options. A body's last line is the one to blame.
MISTAKES = {
    "unwritten": {
        "second_short": (TWO, "INSIDE out[i] = in[i]; if (x < h) more[i] = 1;", ""),
        "second_fitted": (TWO, "INSIDE out[i] = in[i]; if (y > 0) more[i] = 1;", "--fit"),
        "second_sized": (TWO, "INSIDE out[i] = in[i]; if (x < h) more[y * h + x] = 1;", "--buffer more:size=w,h"),
    },
    "wrapped": {
        "left": (FLOATS, "INSIDE out[i] = i ? in[i - 1] : 0;", ""),
        "right_alone_in_block": (FLOATS, "INSIDE out[i] = i + 1 < w * h ? in[i + 1] : 0;", "--size 97x40"),
        "window": (FLOATS, "INSIDE float s = 0; AROUND(h / 30) s += in[CLAMP(i + b * w + a, w * h)]; out[i] = s;", ""),
        "flat_cross": (FLOATS, "FLAT if (i < w * h) out[i] = i < w || i >= w * h - w ? 0 :"
                       " in[i - 1] + in[i + 1] + in[i - w] + in[i + w];", LINEAR),
        "tile": (FLOATS, "TILE(in[CLAMP(v * w + u, w * h)]) AROUND(1) s += t[ty + 1 + b][tx + 1 + a];"
                 " out[y * w + x] = s;", ""),
        "rgb": (BYTES, "INSIDE for (int c = 0; c < 3; c++) out[3 * i + c] = i ? in[3 * i - 3 + c] : 0;",
                "--format u8x3"),
        "row_walk": (FLOATS, "FLAT if (i < h) for (int x = 0; x < w; x++)"
                     " out[i * w + x] = in[max(i * w + x - 2, 0)];", ROW_A_THREAD),
        "x_down_rows": (FLOATS, "XY if (x < h && y < w) out[x * w + y] = in[max(x * w + y - 1, 0)];",
                        "--grid (h+15)/16,(w+15)/16"),
        "dilate": (BYTES, "INSIDE u8 m = 0; AROUND(1) m = max(m, in[CLAMP(i + b * w + a, w * h)]); out[i] = m;", ""),
        "in_a_band": (FLOATS, "INSIDE out[i] = in[y >= 80 && y < 90 ? i - 1 : y * w + (x + w - 1) % w];",
                      "--size 100x600"),
        "kept_in_a_band": (FLOATS, "INSIDE float v = ((volatile float *)in)[max(i - 1, 0)];"
                           " out[i] = x || (y >= 160 && y < 170) ? v : 0;", "--size 100x600"),
        "wide_flat": (FLOATS, "FLAT if (i < w * h) out[i] = in[i / w == 9 || i / w == 10 ? i + 1 : i];",
                      LINEAR + " --size 1501x20"),
        "wide_leftwards": (FLOATS, "XY if (x >= w || y >= h) return; int i = y * w + w - 1 - x;"
                           " out[i] = in[max(i - 1, 0)];", "--size 1501x20"),
        "doubled": (FLOATS, "XY if (x >= 2 * w || y >= 2 * h) return; int j = y / 2 * w + x / 2;"
                    " out[y * 2 * w + x] = in[j] + in[min(j + 1, w * h - 1)];",
                    "--buffer out:size=2*w,2*h --grid (2*w+15)/16,(2*h+15)/16"),
    },
    "unread": {
        "no_batch": (FLOATS, "INSIDE out[blockIdx.z * w * h + i] = in[i];", BATCH),
        "block_local": (FLOATS, "INSIDE out[i] = in[threadIdx.y * w + threadIdx.x];", ""),
        "short_rows": (FLOATS, "INSIDE out[i] = in[y * h + x];", ""),
        "rows_lack_channels": (BYTES, "INSIDE for (int c = 0; c < 3; c++) out[3 * i + c] = in[y * w + 3 * x + c];",
                               "--format u8x3"),
        "sum_of_the_first_block": (FLOATS, "float v = in[threadIdx.x]; for (int k = 16; k; k /= 2)"
                                   " v += __shfl_down_sync(~0u, v, k); if (!threadIdx.x) out[blockIdx.x] = v;",
                                   "--buffer out:10x1 --block 32 --grid 10"),
        "shadowed": (FLOATS, "INSIDE float v = 1; { float v = in[i]; } out[i] = v;", ""),
        "same_twice": (f"const float *other, {FLOATS}", "INSIDE out[i] = in[i] + in[i];", ""),
    },
    "overflow": {
        "sum_in_a_byte": (BYTES, "INSIDE u8 s = 0; AROUND(1) s += in[CLAMP(y + b, h) * w + CLAMP(x + a, w)];"
                          " out[i] = s / 9;", ""),
        "looped_sum_in_a_byte": (BYTES, "INSIDE u8 s = 0; for (int a = 0; a < h / 9; a++)"
                                 " s += in[y * w + CLAMP(x + a, w)]; out[i] = s / (h / 9);", ""),
        "brighter": (BYTES, "INSIDE out[i] = in[i] + 100;", ""),
        "much_brighter": (BYTES, "INSIDE out[i] = in[i] + 200;", ""),
        "darker": (BYTES, "INSIDE out[i] = in[i] - 90;", ""),
        "gain": (BYTES, "INSIDE out[i] = in[i] * 1.9f;", ""),
        "by_argument": (f"{BYTES}, int more", "INSIDE out[i] = in[i] + more;", "--args in,out,w,h,90"),
        "difference": (BYTES, "INSIDE out[i] = in[i] - in[y * w + max(x - 1, 0)];", ""),
        "undivided": (BYTES, "INSIDE int s = 0; AROUND(h / 30) s += in[CLAMP(y + b, h) * w + CLAMP(x + a, w)];"
                      " out[i] = s / 9;", ""),
        "one_channel": ("const uchar4 *in, uchar4 *out, int w, int h",
                        "INSIDE uchar4 p = in[i]; p.y *= 3; out[i] = p;", "--format u8x4"),
        "to_short": ("const float *in, short *out, int w, int h", "INSIDE out[i] = in[i] * 65535;", "--buffer out:i16"),
        "half_clamped": (BYTES, "INSIDE out[i] = min(2 * in[i] - 200, 255);", ""),
    },
    "zero-divisor": {
        "divisor_from_data": (BYTES, "INSIDE out[i] = 255 / (in[i] % 8) & 127;", ""),
        "divisor_in_one_thread": (FLOATS, "INSIDE out[i] = w % (i - 5000);", ""),
        "divisor_of_64_bits": (FLOATS, "INSIDE out[i] = ((long long)h << 40) / ((long long)(i - 77) << 32);", ""),
        "divisor_of_16_bits": (BYTES, "INSIDE out[i] = (u8)(in[i] % (u8)(i + 1));", ""),
        "divisor_from_arguments": (FLOATS, "INSIDE out[i] = i / (w - 100);", ""),
    },
    "not-finite": {
        "after_one_meant": (FLOATS, "INSIDE float q = 1 / (in[i] * 0 + (i - 5000));"
                            " out[i] = i == 7 ? INFINITY : q;",
                            ""),
        "over_zero": (FLOATS, "INSIDE\nfloat q = 1 / floorf(in[i] * 2);", "", "out[i] = q * 3 + 1;"),
        "root": (FLOATS, "INSIDE\nfloat q = sqrtf(in[i] - 0.5f);", "", "out[i] = q + in[i];"),
        "logarithm": (FLOATS, "INSIDE\nfloat q = logf(in[i] - 0.5f);", "", "out[i] = q * 2;"),
        "exponential": (FLOATS, "INSIDE\nfloat q = expf(in[i] * 200);", "", "out[i] = q / (q + 1);"),
        "doubles": ("const double *in, double *out, int w, int h", "INSIDE\ndouble q = log(in[i] - 0.5);", "",
                    "out[i] = q * 2;"),
        "through_tile": (FLOATS, "TILE(sqrtf(in[CLAMP(v, h) * w + CLAMP(u, w)] - 0.5f))", "",
                         "out[y * w + x] = t[ty][tx] + s;"),
        "to_half": ("const float *in, __half *out, int w, int h", "INSIDE out[i] = __float2half(in[i] * 1e6f);",
                    "--buffer out:f16"),
    },
}  # fmt: skip

CORRECT = {
    "one_frequency_a_block": (FLOATS, "float v = in[threadIdx.x] * __cosf(blockIdx.x * threadIdx.x);"
                              " for (int k = 16; k; k /= 2) v += __shfl_down_sync(~0u, v, k);"
                              " if (!threadIdx.x) out[blockIdx.x] = v;", "--buffer out:10x1 --block 32 --grid 10"),
    "divisor_tested": (BYTES, "INSIDE int n = in[i] % 8; out[i] = n ? 255 / n : 0;", ""),
    "divisor_tested_by_and": (FLOATS, "INSIDE out[i] = x && y % x == 0;", ""),
    "divisor_in_euclid": (FLOATS, "INSIDE int a = x, b = y; while (b) { int r = a % b; a = b; b = r; }"
                          " out[i] = a;", ""),
    "divisor_tested_in_a_loop": (FLOATS, "INSIDE int s = 0; for (int k = 0; k < h; k++) if (k < x) s += h / x + k;"
                                 " out[i] = s;", ""),
    "divisor_with_no_low_word": (FLOATS, "INSIDE out[i] = ((long long)h << 40) / ((long long)(i + 1) << 32);", ""),
    "cut_if_it_fits": (BYTES, "INSIDE int s = in[i] + in[w * h - 1 - i]; out[i] = s > 255 ? 99 : (u8)s / 3;", ""),
    "flag": (TWO, "INSIDE out[i] = in[i]; if (i == 0) *more = 1;", ""),
    "block_results": (TWO, "INSIDE out[i] = in[i]; if (threadIdx.x + threadIdx.y == 0)"
                      " more[blockIdx.y * gridDim.x + blockIdx.x] = 1;", ""),
    "half_size_too": (TWO, "INSIDE out[i] = in[i]; if (x % 2 + y % 2 == 0) more[y / 2 * (w / 2) + x / 2] = 1;", ""),
    "both_filled": (TWO, "INSIDE out[i] = in[i]; more[i] = 1;", "--awkward"),
    "updated": (TWO, "INSIDE out[i] = in[i]; if (x < h) more[i] += 1;", ""),

    "periodic": (FLOATS, "INSIDE float s = 0; AROUND(1) s += in[(y + b + h) % h * w + (x + a + w) % w]; out[i] = s;",
                 "--awkward"),
    "cylinder": (FLOATS, "INSIDE float s = 0; AROUND(h / 30) if (y + b >= 0 && y + b < h)"
                 " s += in[(y + b) * w + (x + a + w) % w]; out[i] = s;", ""),
    "periodic_diagonal": (FLOATS, "INSIDE out[i] = in[(y + 1) % h * w + (x + w - 1) % w];", ""),
    "periodic_flat": (FLOATS, "FLAT if (i < w * h) out[i] = in[i % w ? i - 1 : i + w - 1];", LINEAR),
    "periodic_tile": (FLOATS, "TILE(in[(v + 2 * h) % h * w + (u + 2 * w) % w])"
                      " AROUND(1) s += t[ty + 1 + b][tx + 1 + a]; out[y * w + x] = s;", "--awkward"),
    "clamped": (FLOATS, "INSIDE float s = 0; AROUND(2) s += in[CLAMP(y + b, h) * w + CLAMP(x + a, w)]; out[i] = s;",
                ""),
    "mirror": (FLOATS, "INSIDE out[i] = in[y * w + w - 1 - x] + in[w * h - 1 - i];", ""),
    "transpose": (FLOATS, "INSIDE out[x * h + y] = in[i];", "--size 64x64"),
    "signal": ("const float *in, float *out, int n",
               "FLAT if (i < n) out[i] = in[max(i - 1, 0)] + in[min(i + 1, n - 1)];",
               f"{LINEAR} --args in,out,w*h"),
    "signal_of_pixels": (FLOATS, "FLAT if (i < w * h) out[i] = i ? in[i - 1] : 0;", LINEAR),
    "grid_stride": (FLOATS, "FLAT for (; i < w * h; i += 768) out[i] = i % w ? in[i - 1] + in[i % w] : 0;",
                    "--block 256 --grid 3"),
    "running_sum": (FLOATS, "FLAT float s = 0; if (i < h) for (int x = 0; x < w; x++)"
                    " out[i * w + x] = s += in[i * w + x];", ROW_A_THREAD),
    "four_at_once": ("const float4 *in, float4 *out, int w, int h", "FLAT if (i < w * h / 4) out[i] = in[i];",
                     "--block 256 --grid (w*h/4+255)/256 --size 90x60 --format f32"),
    "product": (FLOATS, "INSIDE float s = 0; for (int k = 0; k < w; k++) s += in[y * w + k] * in[k * w + x];"
                " out[i] = s;", "--size 40x40"),
    "unused_cells": (FLOATS, "TILE(in[CLAMP(v * w + u, w * h)]) AROUND(1) if (x + a >= 0 && x + a < w)"
                     " s += t[ty + 1 + b][tx + 1 + a]; out[y * w + x] = s;", "--awkward"),
    "weighed_by_zero": (FLOATS, "INSIDE out[i] = in[i] + min(x, 1) * in[max(i - 1, 0)];", ""),
    "turned": (FLOATS, "INSIDE out[i] = in[CLAMP(int(y + x * 0.05f), h) * w + CLAMP(int(w - x + y * 0.05f), w)];", ""),

    "zoom": (FLOATS, "INSIDE out[i] = in[y / 2 * w + x / 2];", ""),
    "pixelate": (FLOATS, "INSIDE out[i] = in[(y - threadIdx.y) * w + x - threadIdx.x];", ""),
    "crop": (FLOATS, "INSIDE out[i] = x < w / 2 && y < h / 2 ? in[(y + 9) * w + x + 9] : 0;", ""),
    "small_overlay": (FLOATS, "INSIDE out[i] = x < 30 && y < 30 ? in[y * 30 + x] : 0;", ""),
    "broadcast": (FLOATS, "INSIDE out[i] = in[x] * in[y] + in[x + y];", ""),
    "masked": (f"const float *mask, {FLOATS}", "INSIDE out[i] = mask[i] > 0.8f ? in[i] : 0;", ""),
    "triangle": (FLOATS, "INSIDE float s = 0; for (int k = 0; k <= y; k++) s += in[y * w + k]; out[i] = s;",
                 "--size 40x40"),
    "one_of_four": ("const uchar4 *in, u8 *out, int w, int h", "INSIDE out[i] = in[i].y;",
                    "--format u8x4 --buffer out:u8"),
    "look_up": (f"const u8 *table, {BYTES}", "INSIDE out[i] = table[in[i] + w];", ""),
    "generator": (FLOATS, "INSIDE out[i] = x;", ""),
    "unnamed": ("const float *, float *out, int w, int h", "INSIDE out[i] = x;", ""),

    "invert": (BYTES, "INSIDE out[i] = 255 - in[i];", ""),
    "guarded_sum": (BYTES, "INSIDE out[i] = in[i] < 56 ? in[i] + 200 : in[i];", ""),
    "saturated": (BYTES, "INSIDE int v = in[i] * 2 - 90; out[i] = v > 255 ? 255 : v < 0 ? 0 : v;", ""),
    "upper_half": (BYTES, "INSIDE out[i] = in[i] / 2 + 128;", ""),
    "binary": (BYTES, "INSIDE out[i] = in[i] * 255;", "--buffer in:fill=0,1,1"),
    "binary_inverse": (BYTES, "INSIDE out[i] = 255 * (1 - in[i]);", "--buffer in:fill=0,1,1"),
    "distance": (BYTES, "INSIDE out[i] = abs(in[i] - in[y * w]);", ""),
    "ordered_difference": (BYTES, "INSIDE u8 a = in[i], b = in[y * w]; out[i] = a > b ? a - b : b - a;", ""),
    "masked_sum": (BYTES, "INSIDE int v = (in[i] + 100) & 0xff;\nout[i] = v;", ""),
    "modulo": (BYTES, "INSIDE out[i] = in[i] * 3 % 256;", ""),
    "packed": ("const u8 *in, uchar2 *out, int w, int h",
               "INSIDE int v = in[i] * in[y * w]; out[i] = make_uchar2(v, v >> 8);", "--buffer out:u8x2"),
    "unpacked": ("const unsigned *in, u8 *out, int w, int h", "INSIDE out[i] = in[i] >> 8;",
                 "--buffer in:u32:fill=16777215,70000"),
    "hash": (BYTES, "INSIDE unsigned v = in[i] * 2654435761u + i; out[i] = v >> 13;", ""),
    "pattern": ("u8 *out, int w, int h", "INSIDE out[i] = x * y;", ""),
    "signed_sum": ("const signed char *in, signed char *out, int w, int h", "INSIDE out[i] = in[i] + in[y * w];",
                   "--format i8 --buffer in:fill=-1,-20,30"),
    "to_unsigned": ("const signed char *in, u8 *out, int w, int h", "INSIDE out[i] = in[i] + 100;",
                    "--buffer in:i8:fill=-1,-20,30"),
    "gradient": ("const u8 *in, short *out, int w, int h", "INSIDE out[i] = (in[i] - in[y * w]) * 300 >> 4;",
                 "--buffer out:i16"),
    "reinterpreted": (BYTES, "INSIDE ((signed char *)out)[i] = in[i] / 2 - in[y * w] / 2;", ""),

    "rolled_by_few_blocks": (FLOATS, "for (int y = 0; y < h; y++) { __syncthreads(); FLAT"
                             " for (int x = i; x < w; x += 512) out[y * w + x] = in[y * w + (x + 1) % w]; }",
                             f"--block 256 --grid 2 {WHOLE}"),
    "rolled_line_by_line": (FLOATS, "for (int y = blockIdx.x * (h / 2); y < (blockIdx.x + 1) * (h / 2); y++) {"
                            " __syncthreads(); for (int x = threadIdx.x; x < w; x += 256)"
                            " out[y * w + x] = in[y * w + (x + 1) % w]; }", f"--block 256 --grid 2 {WHOLE}"),
    "product_by_rows": (FLOATS, "FLAT if (i < h) for (int x = 0; x < w; x++) { float s = 0;"
                        " for (int k = 0; k < w; k++) s += in[i * w + k] * in[k * w + x]; out[i * w + x] = s; }",
                        f"--size 160x160 --block 256 --grid 1 {WHOLE}"),
    "far_away": (FLOATS, "INSIDE out[i] = in[i] > 0.5f ? in[i] * 2 : INFINITY;", ""),
    "no_value": (FLOATS, "INSIDE out[i] = (in[i] > 0.5f ? logf(in[i]) : NAN) + 1;", ""),
    "mended": (FLOATS, "INSIDE float q = 1 / floorf(in[i] * 2); out[i] = isfinite(q) ? q : 0;", ""),
    "sigmoid": (FLOATS, "INSIDE out[i] = 1 / (1 + expf(in[i] * 200));", ""),
    "bits": (FLOATS, "INSIDE out[i] = __int_as_float(-1 - (in[i] > 0.5f));", ""),
}  # fmt: skip

WRONG = {name: (kind, case) for kind, cases in MISTAKES.items() for name, case in cases.items()}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """The PTX of all the kernels, and the line at which each one's body ends."""
    text, lines = PRELUDE, {}
    for name, (parameters, body, _, *rest) in {**CORRECT, **{n: case for n, (_, case) in WRONG.items()}}.items():
        text += f"__global__ void {name}_kernel({parameters})\n{{\n{body}\n"
        lines[name] = text.count("\n")
        text += "".join(rest) + "}\n"
    return compile_to_ptx(tmp_path_factory.mktemp("values") / "values.cu", text, "-lineinfo"), lines


@pytest.fixture
def findings_of(check, compiled):
    def run(name, parameters, options, status=(0, 1)):
        formats = {"const float": "f32", "const double": "f64"}
        chosen = next((value for start, value in formats.items() if parameters.startswith(start)), "u8")
        defaults = [] if "--format" in options else ["--format", chosen]
        defaults += [] if "--size" in options else ["--size", "100x60"]
        report = check(compiled[0], "--entry", f"{name}_kernel", *defaults, *options.split(), status=status)
        return [f for f in report["findings"] if f["severity"] == "error" or f["kind"] in KINDS]

    return run


@pytest.mark.parametrize("name", WRONG)
def test_each_mistake_is_named(findings_of, compiled, backend, name):
    kind, (parameters, _, options, *_) = WRONG[name]
    found = findings_of(name, parameters, options)
    severity = "error" if kind in ("unwritten", "wrapped") else "warning"
    assert [(f["kind"], f["severity"]) for f in found] == [(kind, severity)]
    if kind == "wrapped":
        assert found[0]["cause"] == "halo-overrun"
    if kind != "unwritten" and name not in ("shadowed", "same_twice"):
        assert found[0]["line"] == compiled[1][name]


@pytest.mark.parametrize("name", CORRECT)
def test_correct_kernels_stay_quiet(findings_of, backend, name):
    parameters, _, options = CORRECT[name]
    assert not findings_of(name, parameters, options, status=0)


@pytest.mark.parametrize(("name", "added"), [("brighter", 100), ("much_brighter", 200), ("darker", -90)])
def test_overflow_counts_the_elements_that_numpy_does(findings_of, backend, tmp_path, name, added):
    picture = np.random.default_rng(3).integers(0, 256, (60, 100), dtype="u1")
    np.save(tmp_path / "in.npy", picture)
    wide = picture.astype(int) + added
    wrong = np.argwhere((wide < 0) | (wide > 255))
    y, x = wrong[0]
    (finding,) = findings_of(name, BYTES, "--buffer in:fill=in.npy")
    assert f"{len(wrong):,} elements" in finding["summary"]
    assert f"pixel ({x},{y}), where {wide[y, x]} becomes {wide[y, x] % 256}" in finding["message"]


def test_an_input_that_is_not_finite_excuses_the_output(findings_of, backend, tmp_path):
    picture = np.full((60, 100), 0.25, dtype="f4")
    np.save(tmp_path / "in.npy", picture)
    (finding,) = findings_of("root", FLOATS, "--buffer in:fill=in.npy")
    assert "6,000 elements of `out` are NaN" in finding["summary"]
    picture[7, 9] = np.nan
    np.save(tmp_path / "in.npy", picture)
    assert not findings_of("root", FLOATS, "--buffer in:fill=in.npy")


def test_unread_counts_the_images_that_are_left_out(findings_of, backend):
    (finding,) = findings_of("no_batch", FLOATS, BATCH)
    assert f"{48 * 120:,} of the {48 * 160:,} pixels" in finding["summary"]
    assert "blockIdx.z" in finding["message"]


def test_a_zero_divisor_names_its_thread_unless_a_faulty_load_gave_it(findings_of, backend):
    (finding,) = findings_of("divisor_in_one_thread", FLOATS, "--block 16,16")
    assert "thread (0,2) of block (0,3)" in finding["message"]
    found = findings_of("divisor_from_data", BYTES, f"--args in,out,w,h+1 {WHOLE}")
    assert {f["kind"] for f in found} == {"out-of-bounds"}


def test_an_indexing_fault_comes_alone(findings_of, backend):
    found = findings_of("left", FLOATS, f"--args in,out,w,h+1 {WHOLE}")
    assert {f["kind"] for f in found} == {"out-of-bounds"}


@pytest.mark.parametrize(
    ("entry", "verdict"),
    [("rolled_by_few_blocks", "INCOMPLETE: no errors, 1 warning in"), ("rolled_line_by_line", "OK: no errors in")],
)
def test_only_a_check_that_gives_up_leaves_no_plain_ok(gridlens, compiled, backend, entry, verdict):
    words = [compiled[0], "--entry", f"{entry}_kernel", "--format=f32", "--size=1024x1100", *CORRECT[entry][2].split()]
    text = gridlens("check", *words, status=2 * verdict.startswith("INCOMPLETE")).stdout
    assert verdict in text
    assert ("reads past the end of a line did not finish [undecided]" in text) == verdict.startswith("INCOMPLETE")
