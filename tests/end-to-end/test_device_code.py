"""What kernels may do besides the usual: the heap, recursion, asynchronous copies, and calls into other files."""

import json

import pytest
from conftest import ROOT

PROGRAMS = ROOT / "tests/programs"


def run(gridlens, name, *words, status=0):
    done = gridlens("run", PROGRAMS / name, "--check", "--json", *words, status=status)
    report = json.loads(done.stdout)
    return [finding for part in [report, *report["launches"]] for finding in part["findings"]], done.stderr


def comment_at(name, finding):
    return (PROGRAMS / name).read_text().splitlines()[finding["line"] - 1].partition("//")[2]


@pytest.mark.parametrize(
    "words",
    [["device-heap.cu"], ["recursion.cu"], ["stored-addresses.cu"], ["async-copies.cu", "--arch=sm_80"]],
    ids=str,
)
def test_a_right_program_gets_its_results_and_no_finding(gridlens, backend, words):
    assert run(gridlens, *words) == ([], "0 wrong\n")


HEAP_MISTAKES = [
    ("stale", "freed-pointer", "error", "has been freed"),
    ("past", "out-of-bounds", "error", "byte 20 of a block that has 20 bytes"),
    ("before", "out-of-bounds", "error", "byte -4 of a block"),
    ("twice", "freed-pointer", "error", "second time"),
    ("inside", "device-pointer", "error", "very pointer"),
    ("race", "race", "error", "missing-barrier"),
    ("full", "small-allocation", "warning", "23 requests"),
    ("host", "host-pointer", "error", "device heap"),
]


@pytest.mark.parametrize(("name", "kind", "severity", "words"), HEAP_MISTAKES, ids=[row[0] for row in HEAP_MISTAKES])
def test_a_mistake_with_the_heap_is_found_on_its_line(gridlens, backend, name, kind, severity, words):
    findings, _ = run(gridlens, "device-heap.cu", "--", name, status=int(severity == "error"))
    (finding,) = [finding for finding in findings if finding["kind"] == kind]
    assert finding["severity"] == severity and words in json.dumps(finding)
    assert name in comment_at("device-heap.cu", finding)


@pytest.mark.parametrize("name", ["no-wait", "no-commit", "one-too-few", "barrier-first", "no-warp-barrier"])
def test_a_copy_that_may_not_have_ended_is_a_race(gridlens, backend, name):
    (finding,), _ = run(gridlens, "async-copies.cu", "-arch=sm_80", "--", name, status=1)
    assert (finding["kind"], finding["space"], comment_at("async-copies.cu", finding)) == ("race", "shared", " reads")
    assert ("has waited for it, but" in finding["message"]) == ("barrier" in name)


def test_recursion_past_the_limit_is_refused(gridlens, backend):
    assert (
        "deeper than the limit of 64"
        in gridlens("run", PROGRAMS / "recursion.cu", "--check", "--", 100, status=2).stderr
    )


@pytest.mark.parametrize(("count", "status"), [(9, 0), (8, 1)])
def test_a_kernel_alone_has_a_heap(check, backend, tmp_path, count, status):
    (tmp_path / "mean.cu").write_text(
        "__global__ void mean(float *out, const float *in, int width, int height) {\n"
        "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
        "  if (x >= width || y >= height) return;\n"
        f"  volatile float *near = new float[{count}], sum = 0;\n"
        "  for (int i = 0; i < 9; i++) near[i] = in[min(y + i / 3, height - 1) * width + min(x + i % 3, width - 1)];\n"
        "  for (int i = 0; i < 9; i++) sum += near[i];\n"
        "  out[y * width + x] = sum / 9;\n"
        "  delete[] near;\n"
        "}\n"
    )
    report = check("mean.cu", "--size=50x30", status=status)
    assert [finding["line"] for finding in report["findings"]] == [5, 6][: 2 * status]


def test_device_code_is_linked_across_files(gridlens, backend):
    words = ["run", PROGRAMS / "linked/main.cu", PROGRAMS / "linked/shade.cu", "--check"]
    printed = gridlens(*words).stdout
    assert printed.startswith("main\nshade\n1136\n") and "launch 2: step<<<" in printed and "ptxas" not in printed
    assert "shade.cu:12: error: 1 thread loads outside `values`" in gridlens(*words, "--", "short", status=1).stdout


def test_a_function_that_two_linked_files_define_is_named(gridlens, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.cu").write_text("__device__ int f(int x) { return x; }")
    (tmp_path / "main.cu").write_text("__device__ int f(int);\n__global__ void k(int *p) { *p = f(1); }\nint main() {}")
    assert "`f(int)` is defined in both a.cu and b.cu" in gridlens("run", "main.cu", "a.cu", "b.cu", status=2).stderr


def test_a_picture_that_is_stored_after_long_work_is_found_and_shown(gridlens, tmp_path):
    (tmp_path / "slow.cu").write_text(
        "struct Colour { float r, g, b; }; struct State { unsigned words[12]; };\n"
        "__global__ void trace(State *states, Colour *frame, int width, int height) {\n"
        "  int i = (blockIdx.y * 8 + threadIdx.y) * width + blockIdx.x * 8 + threadIdx.x;\n"
        "  float sum = 0;\n"
        "  for (int k = 0; k < 100000; k++) sum = sum * 0.5f + (k ^ i);\n"
        "  for (unsigned &word : states[i].words) word = sum;\n"
        "  frame[i] = {sum, sum, sum};\n"
        "}\n"
        "int main() { State *states; Colour *frame;\n"
        "  cudaMalloc(&states, 24 * 16 * sizeof *states); cudaMalloc(&frame, 24 * 16 * sizeof *frame);\n"
        "  trace<<<dim3(3, 2), dim3(8, 8)>>>(states, frame, 24, 16); }"
    )
    assert "on 24x16 f32x3" in gridlens("run", "slow.cu", "--check", "--launch=1").stdout
