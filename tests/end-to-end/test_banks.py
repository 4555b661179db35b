"""Bank conflicts: which are worth a warning, the cells that they name, and the padding that ends them."""

import pytest

# `check --entry` picks one. Each passes 64x64 floats through a tile.
SOURCE = """
#ifndef PAD
#define PAD 0
#endif
#define SIDE (2 * 16)
constexpr int side = 32;
#define TURN(tile)                                                          \\
    int u = threadIdx.x, v = threadIdx.y, n = blockDim.x;                   \\
    tile[v][u] = in[(blockIdx.y * n + v) * 64 + blockIdx.x * n + u];        \\
    __syncthreads();                                                        \\
    out[(blockIdx.x * n + v) * 64 + blockIdx.y * n + u] = tile[u][v];

__global__ void macro(const float *in, float *out) { __shared__ float tile[SIDE][SIDE + PAD]; TURN(tile) }
__global__ void named(const float *in, float *out) { __shared__ float tile[side][side + PAD]; TURN(tile) }
__global__ void small(const float *in, float *out) { __shared__ float tile[16][16 + PAD]; TURN(tile) }
__global__ void doubles(const float *in, float *out) { __shared__ double tile[32][32 + PAD]; TURN(tile) }
__global__ void shorts(const float *in, float *out) { __shared__ short tile[32][64 + PAD]; TURN(tile) }
__global__ void stacked(const float *in, float *out) { __shared__ float tile[2][32][32 + PAD]; TURN(tile[blockIdx.x]) }
__global__ void flat(const float *in, float *out)
{
    __shared__ float tile[1024];
    TURN(((float(*)[32])tile))
}
"""


@pytest.fixture
def conflicts(check, tmp_path):
    (tmp_path / "tiles.cu").write_text(SOURCE)

    def run(entry, *words):
        block = "16,16" if entry == "small" else "32,32"
        launch = ["--size=64x64", "--format=f32", "--args=in,out", f"--block={block}"]
        report = check("tiles.cu", "--entry", entry, *launch, *words, status=0)
        return [finding for finding in report["findings"] if finding["kind"] == "bank-conflict"], report["memory"]

    return run


@pytest.mark.parametrize(
    ("entry", "times", "rivals", "row", "padding"),
    [
        ("macro", 32, "tile[0][0] and tile[1][0]", 32, 1),
        ("named", 32, "tile[0][0] and tile[1][0]", 32, 1),
        ("small", 8, "tile[0][0] and tile[2][0]", 16, 2),
        ("doubles", 16, "tile[0][0] and tile[1][0]", 32, 1),
        ("shorts", 32, "tile[0][0] and tile[1][0]", 64, 2),
        ("stacked", 32, "tile[0][0][0] and tile[0][1][0]", 32, 1),
    ],
)
def test_the_padding_that_is_advised_ends_the_conflict(conflicts, backend, entry, times, rivals, row, padding):
    (finding,), memory = conflicts(entry)
    assert (finding["severity"], finding["space"], finding["buffer"]) == ("warning", "shared", "tile")
    assert rivals in finding["message"]
    assert f"{row + padding} in place of {row}" in finding["fix"]
    assert memory["shared_load"]["wavefronts"] == times * memory["shared_load"]["ideal_wavefronts"]

    findings, memory = conflicts(entry, f"-DPAD={padding}")
    assert findings == []
    assert memory["shared_load"]["wavefronts"] == memory["shared_load"]["ideal_wavefronts"]


def test_a_conflict_that_hardly_matters_is_only_counted(conflicts, backend):
    findings, memory = conflicts("small", "-DPAD=1")
    assert findings == []
    assert memory["shared_load"]["wavefronts"] == 2 * memory["shared_load"]["requests"]


def test_an_array_with_no_rows_gets_no_padding(conflicts):
    (finding,), _ = conflicts("flat")
    assert "tile[0] and tile[32]" in finding["message"] and "in place of" not in finding["fix"]


def test_an_extent_that_a_macro_changes_is_taken_from_the_size(conflicts):
    (finding,), _ = conflicts("macro", "-DPAD=32")
    assert "65 in place of 64" in finding["fix"]
