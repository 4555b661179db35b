"""Values that nothing set: kernels that use them, and kernels that only look as if they did."""

import pytest
from kernels import compile_to_ptx

SOURCE = r"""
// gridlens: --size 100x6 --format f32 --block 64 --grid (w+63)/64,h --args in,out,w
#define KERNEL(name) extern "C" __global__ void name(const float *in, float *out, int w)
#define PLACE const int t = threadIdx.x, x = blockIdx.x * 64 + t, i = blockIdx.y * w + x; \
              const int n = min(64, w - (int)blockIdx.x * 64); const bool inside = x < w
struct Padded { char flag; double value; short count; };
struct Hits { int count; float values[7]; };
struct Name { char letters[300]; };
__device__ Name names[1024];
__device__ Padded padded[1024];
__device__ float4 points[1024];
__device__ Hits hits[1024];

KERNEL(notSelected) {
    PLACE; __shared__ float s[65];
    if (inside) s[t] = in[i];
    __syncthreads();
    float next = ((volatile float *)s)[t + 1];
    if (inside) out[i] = t + 1 < n ? next : 0;
}
KERNEL(maskedAway) {
    PLACE; __shared__ unsigned s[64];
    ((unsigned char *)s)[4 * t + 1] = t;
    __syncthreads();
    if (inside) out[i] = in[i] + (((volatile unsigned *)s)[t ^ 1] >> 8 & 255);
}
KERNEL(pastTheEdge) {
    PLACE; __shared__ float s[64];
    if (inside) s[t] = in[i];
    __syncthreads();
    float v = ((volatile float *)s)[t];
    for (int k = 0; k < 4 && v < 3; k++) v = sinf(v) + 1;
    __syncthreads();
    if (inside) out[i] = v;
}
KERNEL(rubbishInUpperLanes) {
    PLACE; __shared__ float s[128];
    s[t] = inside ? in[i] : 0;
    for (int k = 32; k; k /= 2) {
        __syncthreads();
        float other = s[t + k];
        __syncthreads();
        if (other > s[t]) s[t] = other;
    }
    __syncthreads();
    if (inside) out[i] = s[0];
}
KERNEL(rubbishInShuffles) {
    PLACE; __shared__ float s[32];
    if (t < 8) s[t] = in[blockIdx.y * w + t];
    __syncthreads();
    float v = s[t % 32];
    for (int k = 4; k; k /= 2) v += __shfl_down_sync(~0u, v, k);
    v = __shfl_sync(~0u, v, 0);
    if (inside) out[i] = v;
}
KERNEL(structPadding) {
    PLACE; __shared__ Padded s[64]; __shared__ float4 p[64];
    s[t].flag = t; s[t].value = x; s[t].count = i;
    p[t].x = t; p[t].y = x; p[t].z = i;
    __syncthreads();
    if (!inside) return;
    padded[i] = s[t ^ 1];
    points[i] = p[t ^ 1];
    out[i] = in[i];
}
KERNEL(partlyFilledList) {
    PLACE;
    if (!inside) return;
    Hits own;
    own.count = 0;
    for (int k = 0; k < x % 7; k++) own.values[own.count++] = in[i] + k;
    hits[i] = own;
    out[i] = in[i];
}
KERNEL(longPartlyFilledList) {
    PLACE;
    if (!inside) return;
    Name own;
    int length = 0;
    while (length < x % 70) own.letters[length++] = in[i];
    own.letters[length] = 0;
    names[i] = own;
    out[i] = in[i];
}
KERNEL(medianOfTooFew) {
    PLACE;
    if (!inside) return;
    float sorted[9];
    int count = 0;
    for (int k = max(x - 8, 0); k <= x; k++) {
        int j = count++;
        for (; j > 0 && sorted[j - 1] > in[i - x + k]; j--) sorted[j] = sorted[j - 1];
        sorted[j] = in[i - x + k];
    }
    out[i] = sorted[4];
}
KERNEL(integerTimesZero) {
    PLACE; __shared__ int a[64], b[64];
    if (inside) a[t] = in[i];
    b[t] = inside ? t : 0;
    __syncthreads();
    int sum = 0;
    for (int k = 0; k < 64; k++) sum += a[k] * b[k];
    if (inside) out[i] = sum;
}
KERNEL(floatTimesZero) {
    PLACE; __shared__ float a[64], b[64];
    if (inside) a[t] = in[i];
    b[t] = inside ? t : 0;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 64; k++) sum += a[k] * b[k];
    if (inside) out[i] = sum;
}
KERNEL(noApron) {
    PLACE; __shared__ float tile[66];
    tile[t + 1] = inside ? in[i] : 0;
    __syncthreads();
    float left = tile[t]; // reads
    if (inside) out[i] = left + tile[t + 1]; // uses
}
KERNEL(returnsEarly) {
    PLACE; __shared__ float tile[64];
    if (!inside) return;
    tile[t] = in[i];
    __syncthreads();
    out[i] = tile[63 - t];
}
KERNEL(largestOfTooMany) {
    PLACE; __shared__ float tile[64];
    if (inside) tile[t] = in[i];
    for (int k = 32; k; k /= 2) {
        __syncthreads();
        if (t < k && tile[t + k] > tile[t]) tile[t] = tile[t + k];
    }
    __syncthreads();
    if (inside) out[i] = tile[0];
}
KERNEL(vectorPastTheData) {
    PLACE; __shared__ __align__(16) float tile[64];
    if (t < 62) tile[t] = in[blockIdx.y * w + t];
    __syncthreads();
    if (t < 16) points[(blockIdx.y * 2 + blockIdx.x) * 16 + t] = ((float4 *)tile)[t];
    if (inside) out[i] = in[i];
}
KERNEL(counterAsIndex) {
    PLACE; __shared__ int count;
    int place = atomicAdd(&count, 1);
    if (inside) out[i] = in[blockIdx.y * w + place];
}
KERNEL(flagNotCleared) {
    PLACE; __shared__ int found;
    if (inside && in[i] > 1e9f) found = i;
    __syncthreads();
    if (!inside) return;
    out[i] = in[i];
    if (found) points[i].x = 1;
}
KERNEL(localBins) {
    PLACE;
    if (!inside) return;
    float bins[16];
    for (int k = 0; k < w; k++) bins[(k + x) % 16] += in[blockIdx.y * w + k];
    out[i] = bins[x % 16];
}
KERNEL(sumNotCleared) {
    PLACE; float sum;
    for (int k = 0; k < w; k++) sum += in[blockIdx.y * w + k];
    if (inside) out[i] = sum;
}
KERNEL(shuffledFromPastTheEdge) {
    PLACE; float v;
    if (inside) v = in[i];
    v += __shfl_down_sync(~0u, v, 1);
    if (inside) out[i] = v;
}
KERNEL(setOnlyWhereUsed) {
    PLACE; float v;
    if (inside) v = in[i];
    float next = __shfl_down_sync(~0u, v, 1);
    if (inside) out[i] = t + 1 < n ? next : v;
}
KERNEL(unsetInOneBlock) {
    PLACE; float v;
    if (i != 3705) v = in[min(i, w)];
    v += __shfl_down_sync(~0u, v, 1);
    if (inside) out[i] = v;
}
KERNEL(nearestOfNone) {
    PLACE; float best = 1e30f, found;
    for (int k = 0; k < w; k++) {
        float distance = fabsf(in[k] - in[min(i, w)]) + (i == 4321 ? 1e31f : 0);
        if (distance < best) { best = distance; found = in[w + k]; }
    }
    if (inside) out[i] = found;
}
KERNEL(largestWithItsPlace) {
    PLACE; __shared__ float s[8][16]; __shared__ int at[128];
    s[t / 16][t % 16] = inside ? in[i] : 0; at[t] = t;
    for (int k = 32; k; k /= 2) {
        __syncthreads();
        float other = s[(t + k) / 16][(t + k) % 16]; int place = at[t + k];
        __syncthreads();
        if (other > s[t / 16][t % 16]) { s[t / 16][t % 16] = other; at[threadIdx.x] = place; }
    }
    __syncthreads();
    if (inside) out[i] = s[0][0] + at[0];
}
KERNEL(noBarrier) {
    PLACE; __shared__ float tile[64];
    tile[t] = inside ? in[i] : 0;
    if (inside) out[i] = tile[63 - t];
}
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("unset") / "unset.cu"
    path.write_text(SOURCE)
    return path


@pytest.fixture
def unset(check, source):
    """The findings of this kind in one of the kernels."""

    def run(entry, *words):
        return [each for each in check(source, "--entry", entry, *words)["findings"] if each["kind"] == "uninitialised"]

    return run


def line_with(text):
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    "entry",
    [
        "notSelected",
        "maskedAway",
        "pastTheEdge",
        "rubbishInUpperLanes",
        "rubbishInShuffles",
        "structPadding",
        "partlyFilledList",
        "longPartlyFilledList",
        "integerTimesZero",
        "setOnlyWhereUsed",
        "largestWithItsPlace",
        "noBarrier",
    ],
)
def test_a_value_that_is_dropped_or_raced_for_is_not_reported(unset, backend, entry):
    assert unset(entry) == []


@pytest.mark.parametrize(
    ("entry", "severity", "cause", "space", "words"),
    [
        ("floatTimesZero", "warning", "tile-not-filled", "shared", "multiplied by zero"),
        ("returnsEarly", "error", "tile-not-filled", "shared", "28 threads of that block return before the barrier"),
        ("largestOfTooMany", "error", "tile-not-filled", "shared", "28 unset cells, from tile[36] to tile[63]"),
        ("vectorPastTheData", "error", "tile-not-filled", "shared", "reads tile[62]"),
        ("counterAsIndex", "error", "never-set", "shared", "reads count"),
        ("flagNotCleared", "error", "never-set", "shared", "branches on the value"),
        ("sumNotCleared", "error", "never-set", "local", "600 elements of `out`"),
        ("shuffledFromPastTheEdge", "error", "never-set", "local", "6 elements of `out`"),
        ("medianOfTooFew", "error", "never-set", "local", "24 elements of `out`"),
        ("localBins", "error", "never-set", "local", "600 elements of `out`"),
    ],
)
def test_a_value_that_is_used_is_reported(unset, backend, entry, severity, cause, space, words):
    (finding,) = unset(entry)
    assert (finding["severity"], finding["cause"], finding["space"]) == (severity, cause, space)
    assert words in finding["message"]


def test_it_names_both_lines_the_cell_and_the_reach(unset, backend):
    (finding,) = unset("noApron")
    assert (finding["buffer"], finding["line"], finding["other_line"]) == (
        "tile",
        line_with("// reads"),
        line_with("// uses"),
    )
    assert "reads tile[0]" in finding["message"]
    assert "12 elements of `out`" in finding["message"]


def test_it_stops_following_once_it_has_enough(unset, backend):
    (finding,) = unset("noApron", "--size=3840x2160")
    assert "the rest were not followed" in finding["message"]


@pytest.mark.parametrize(("entry", "words"), [("unsetInOneBlock", "2 elements"), ("nearestOfNone", "1 element ")])
def test_a_register_is_followed_in_every_block(unset, backend, entry, words):
    (finding,) = unset(entry, "--size=100x90")
    assert "1 of the 180 blocks" in finding["message"]
    assert words in finding["message"]


def test_code_for_the_debugger_gets_the_same_verdicts(check, backend, tmp_path):
    """There an address is worked out only after the branch, and does not say which memory it is in."""
    ptx = compile_to_ptx(tmp_path / "debug.cu", SOURCE, "-G")
    launch = SOURCE.splitlines()[1].split()[2:]
    wanted = {"rubbishInUpperLanes": 0, "largestWithItsPlace": 0, "largestOfTooMany": 1, "flagNotCleared": 1}
    for entry, count in wanted.items():
        kinds = [each["kind"] for each in check(ptx, "--entry", entry, *launch)["findings"]]
        assert kinds.count("uninitialised") == count, entry


HEAP = """__global__ void k(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return;
    float *p = new float[6], *q = new float[6]; BODY delete[] p; delete[] q; }"""


@pytest.mark.parametrize(
    ("body", "kinds"),
    [
        ("p[0] = 0; p[i & 1] += in[i]; out[i] = p[0] + p[1];", ["uninitialised"]),
        ("p[0] = p[1] = 0; p[i & 1] += in[i]; out[i] = p[0] + p[1];", []),
        ("p[i % 3] = in[i]; for (int k = 0; k < n % 7; k++) q[k] = p[k]; out[i] = q[i % 3];", []),
        ("p[i % 3] = in[i]; for (int k = 0; k < n % 7; k++) q[k] = p[k]; out[i] = q[i % 5];", ["uninitialised"]),
    ],
)
def test_the_device_heap_starts_unset(check, backend, tmp_path, body, kinds):
    (tmp_path / "heap.cu").write_text(HEAP.replace("BODY", body))
    findings = check("heap.cu", "--size=300x1", "--format=f32", "--no-trials")["findings"]
    assert [(each["kind"], each["cause"]) for each in findings] == [(kind, "never-set") for kind in kinds]


def test_what_the_heap_holds_is_known_in_a_later_launch(gridlens, backend, tmp_path):
    (tmp_path / "heap.cu").write_text("""__device__ int *list;
        __global__ void make() { list = new int[64]; }
        __global__ void fill() { list[threadIdx.x] = 1; }
        __global__ void use(int *out) { out[threadIdx.x] = list[threadIdx.x]; }
        int main() {
            int *out; cudaMalloc(&out, 256); make<<<1, 1>>>(); fill<<<1, 40>>>();
            use<<<1, 40>>>(out);
            use<<<1, 64>>>(out);
        }""")
    text = gridlens("run", "heap.cu", "--check", "--no-trials", status=1).stdout
    assert text.count("unset values from the device heap") == 1 and "thread 40 " in " ".join(text.split())
