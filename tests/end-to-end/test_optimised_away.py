"""Overruns of local arrays and unset variables, which the optimiser may compile into code that shows neither."""

import pytest
from PIL import Image, ImageChops

HEAD = """#define AT(i, j) in[min(max(y + (j), 0), h - 1) * w + min(max(x + (i), 0), w - 1)]
#define AROUND for (int j = -1; j <= 1; j++) for (int i = -1; i <= 1; i++)
__global__ void filter(const unsigned char *in, unsigned char *out, int w, int h)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
"""
SIZE = ("--size=80x48", "--format=u8")

# The body with its mistake, the edit that mends it, and the finding's kind and variable.
MISTAKES = {
    "sum": ("int s; AROUND s += AT(i, j); out[y * w + x] = s / 9;", ("s;", "s = 0;"), "uninitialised", None),
    "second declarator": ("int n = 9, s; AROUND s += AT(i, j); out[y * w + x] = s / n;",
                          ("s;", "s = 0;"), "uninitialised", None),
    "no else": ("int m; if (AT(0, 0) > 128) m = 255; out[y * w + x] = m;",
                ("255;", "255; else m = 0;"), "uninitialised", None),
    "sums": ("int s[3]; AROUND s[j + 1] += AT(i, j); out[y * w + x] = (s[0] + s[1] + s[2]) / 9;",
             ("s[3]", "s[3] = {}"), "uninitialised", "s"),
    "offsets as indexes": ("int g[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}}, s = 0; AROUND s += g[j][i] * AT(i, j); "
                           "out[y * w + x] = s / 16;", ("g[j][i]", "g[j + 1][i + 1]"), "out-of-bounds", "g"),
    "sort": ("int v[9], n = 0; AROUND v[n++] = AT(i, j); for (int a = 0; a < 9; a++) for (int b = 0; b < 9; b++) "
             "if (v[b] > v[b + 1]) { int t = v[b]; v[b] = v[b + 1]; v[b + 1] = t; } out[y * w + x] = v[4];",
             ("b < 9", "b < 8"), "out-of-bounds", "v"),
    "into the next array": ("int a[9] = {}, b[9] = {}, c[9] = {}; a[x % 9] = c[y % 9] = b[x % 10] = AT(0, 0); "
                            "out[y * w + x] = (a[w % 9] + b[h % 9] + c[x % 9]) / 3;",
                            ("% 10", "% 9"), "out-of-bounds", "b"),
}  # fmt: skip


def write(folder, body):
    (folder / "k.cu").write_text(f"{HEAD}    {body}\n}}\n")
    return "k.cu"


@pytest.mark.parametrize("name", MISTAKES)
def test_the_mistake_is_found_and_its_twin_passes(check, tmp_path, name):
    body, edit, kind, variable = MISTAKES[name]
    first = check(write(tmp_path, body), *SIZE, status=1)["findings"][0]
    assert (first["kind"], first["space"], first["buffer"] or None, first["line"]) == (kind, "local", variable, 7)
    assert check(write(tmp_path, body.replace(*edit, 1)), *SIZE, status=0)["findings"] == []


def test_an_overrun_into_the_next_array_is_found_in_any_block(check, backend, tmp_path):
    body = MISTAKES["into the next array"][0].replace("x % 10", "x == 333 && y == 77 ? w / 64 : 0")
    (finding,) = check(write(tmp_path, body), "--size=600x375", "--format=u8", status=1)["findings"]
    assert (finding["kind"], finding["space"]) == ("out-of-bounds", "local")


def test_a_whole_program_is_looked_at_too(gridlens, backend, tmp_path):
    main = """int main() {
        unsigned char *in, *out;
        cudaMalloc(&in, 80 * 48), cudaMalloc(&out, 80 * 48), cudaMemset(in, 7, 80 * 48);
        for (int i = 0; i < 3; i++) filter<<<dim3(5, 3), dim3(16, 16)>>>(in, out, 80, 48);
        return cudaDeviceSynchronize();
    }"""
    source = tmp_path / write(tmp_path, MISTAKES["sum"][0])
    source.write_text(source.read_text() + main)
    assert "[uninitialised, never-set]" in gridlens("run", "k.cu", "--check", status=1).stdout


def test_a_constant_table_is_overrun(check, tmp_path):
    body = "static const int k[3] = {1, 2, 1}; int s = 0; AROUND s += k[i] * AT(i, j); out[y * w + x] = s / 12;"
    (finding,) = check(write(tmp_path, body), *SIZE, status=1)["findings"]
    assert finding["kind"] == "out-of-bounds" and "`k`" in finding["message"]


def test_a_mode_is_given_a_value_that_the_kernel_knows(check, tmp_path):
    source = tmp_path / write(
        tmp_path, "int v; if (op == 1) v = 0; else if (op == 2) v = AT(0, 0); out[y * w + x] = v;"
    )
    source.write_text(source.read_text().replace("int h)", "int h, int op)"))
    assert check("k.cu", *SIZE, status=0)["launch"]["options"].endswith(("w,h,1", "w,h,2"))


def test_it_can_be_allowed(check, tmp_path):
    report = check(write(tmp_path, MISTAKES["sum"][0]), *SIZE, "--allow=uninitialised", status=0)
    assert [finding["severity"] for finding in report["findings"]] == ["note"]


def test_it_is_blamed_on_neither_the_size_nor_the_input(check, tmp_path):
    (finding,) = check(write(tmp_path, MISTAKES["no else"][0]), "--format=u8", "--no-trials", status=1)["findings"]
    assert finding["kind"] == "uninitialised" and "--size" not in finding["message"]


@pytest.mark.parametrize(
    "body, edit",
    [
        ("int m; if (x < 40) m = 255; out[y * w + x] = m;", ("m;", "m = 255;")),
        ("int g[1] = {0}, s = 0; for (int i = 0; i < 2; i++) if (!i || x >= 40) s |= g[i]; out[y * w + x] = s;",
         ("g[1]", "g[2]")),
    ],
)  # fmt: skip
def test_the_picture_marks_the_pixels_that_depend_on_it(gridlens, backend, tmp_path, body, edit):
    frames = []
    for variant in (body, body.replace(*edit, 1)):
        gridlens("render", write(tmp_path, variant), *SIZE, "--no-panel", "-o", "frame.png", status=(0, 1))
        frames.append(Image.open(tmp_path / "frame.png").convert("RGB"))
    left, _, right, _ = ImageChops.difference(*frames).getbbox()
    assert frames[0].width * 0.45 < left < frames[0].width * 0.55 < right


TILED = """struct Shared { int count; float rows[18][16]; };
__device__ float at(float rows[][16], int y, int x) { return rows[y][x]; }
__device__ float nth(const float *cells, int i) { return cells[i]; }
#define TILE(y, x) tile[y][x]
__global__ void filter(const float *in, float *out, int w, int h)
{
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
    __shared__ float tile[18][16]; __shared__ Shared s; float v = 0;
    for (int i = ty * 16 + tx; i < 18 * 16; i += 256) (&tile[0][0])[i] = ((float *)s.rows)[i] = in[i];
    __syncthreads();
    BODY
    if (x < w && y < h) out[y * w + x] = v + in[y * w + x];
}
"""
TILED_LAUNCH = ("--size=40x36", "--block=16,16")


def write_tiled(folder, body):
    (folder / "k.cu").write_text(TILED.replace("BODY", body))
    return "k.cu"


@pytest.mark.parametrize(
    ("body", "cell"),
    [
        ("v = fmaxf(tile[ty][tx], tile[ty][tx + 1]);", "tile[0][16]"),
        ("v = TILE(ty + 1, tx - 1);", "tile[1][-1]"),
        ("v = at(tile, ty, tx + 2);", "rows[0][16]"),
        ("v = s.rows[3][tx + 1];", "rows[3][16]"),
        ("atomicAdd(&tile[ty][16], 1);", "tile[0][16]"),
    ],
)
def test_a_subscript_that_leaves_its_row_is_found(check, tmp_path, body, cell):
    (finding,) = check(write_tiled(tmp_path, body), *TILED_LAUNCH, status=1)["findings"]
    assert (finding["kind"], finding["space"]) == ("out-of-bounds", "shared") and cell in finding["message"]


def test_a_tile_may_be_taken_as_flat_and_read_ahead(check, tmp_path):
    body = """float ahead = tile[ty][tx + 1]; v += tx < 15 ? ahead : 0;
        v += tile[0][ty * 16 + tx];
        float *row = tile[ty]; v += row[tx + 16];
        float *first = &tile[ty][0]; v += first[17];
        v += nth(tile[ty], tx + 16);
        v += (&tile[ty][0])[tx + 16];
        v += *(tile[ty] + tx + 16);
        v += ((float *)tile[ty])[tx + 16];
        v += (&tile[ty][tx])[16];
        v += ((float2 *)tile[ty])[tx].y;"""
    assert check(write_tiled(tmp_path, body), *TILED_LAUNCH, status=0)["findings"] == []


def test_a_race_in_the_next_row_is_not_blamed_on_a_barrier(check, tmp_path):
    body = "v = tile[ty][tx]; tile[ty][tx + 1] = v;"
    findings = check(write_tiled(tmp_path, body), *TILED_LAUNCH, status=1)["findings"]
    assert [finding["kind"] for finding in findings] == ["out-of-bounds", "race"]
    assert all(finding["cause"] != "missing-barrier" for finding in findings)
