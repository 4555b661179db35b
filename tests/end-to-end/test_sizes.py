"""With no size given, `check` says on which condition a kernel is right. With no --entry, it takes each kernel."""

import json

import pytest
from conftest import ROOT

XY = "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;"
GUARD = "if (x >= width || y >= height) return;"
BODIES = {
    "right": f"{GUARD} dst[y * width + x] = src[y * width + x];",
    "unguarded": "dst[y * width + x] = src[y * width + x];",
    "in_fours": f"{GUARD} if (x / 4 < width / 4) dst[y * width + x] = src[y * width + x];",
    "swapped": f"{GUARD} dst[y * height + x] = src[y * width + x];",
    "one_block": f"x = threadIdx.x, y = threadIdx.y; {GUARD} dst[y * width + x] = src[y * width + x];",
    "mirrors": f"{GUARD} dst[y * width + x] = x < 6 ? src[y * width + 6 - x] : src[y * width + x];",
    "always": f"{GUARD} dst[y * width + x] = src[y * width + x + 1];",
}
LAUNCH = ("--format=f32", "--block=16,16", "--buffer=out:size=w,h", "--grid=(w+15)/16,(h+15)/16")


def source_of(*names):
    signature = "(const float *src, float *dst, int width, int height)"
    return "".join(f"__global__ void {name}{signature} {{ {XY} {BODIES[name]} }}\n" for name in names)


@pytest.fixture
def kernels(tmp_path):
    def write(*names, more=""):
        (tmp_path / "kernels.cu").write_text(source_of(*names) + more)
        return "kernels.cu"

    return write


def test_each_kernel_is_told_its_condition(check, backend, kernels):
    reports = {report["entry"]: report for report in check(kernels(*BODIES), *LAUNCH, status=1)["launches"]}
    assert list(reports) == list(BODIES)
    told = {name: report["size_condition"]["text"] for name, report in reports.items() if report["size_condition"]}
    assert told == {
        "unguarded": "only when the width and the height are multiples of 16",
        "in_fours": "only when the width is a multiple of 4",
        "swapped": "only when the width equals the height",
        "one_block": "only when the width and the height are at most 16",
    }
    for name, text in told.items():
        first = reports[name]["findings"][0]
        assert first["severity"] == ("warning" if name == "in_fours" else "error")
        assert first["message"].startswith(f"The kernel is free of errors {text}")
    assert reports["right"]["findings"] == reports["mirrors"]["findings"] == []
    assert reports["in_fours"]["size_condition"]["clauses"] == [
        {"measure": "width", "relation": "multiple-of", "number": 4}
    ]


def test_a_failure_at_another_size_is_a_warning_that_can_be_repeated(gridlens, check, kernels):
    file = kernels("in_fours")
    report = check(file, *LAUNCH, status=0)
    assert [(f["kind"], f["severity"]) for f in report["findings"]] == [("unwritten", "warning")]
    given = check(file, *LAUNCH, "--size={}x{}".format(*report["size_condition"]["fails_at"]), status=1)
    assert given["size_condition"] is None
    lines = gridlens("check", file, *LAUNCH, "--awkward", status=1).stdout.splitlines()
    assert lines[0].startswith("FAILED") and "only when the width is a multiple of 4" in lines[2]


@pytest.mark.parametrize(
    ("option", "more"),
    [("--size=600x375", ""), ("--args=in,out,600,375", ""), ("--layout=rows", "// gridlens: --format f32\n")],
)
def test_a_stated_size_is_the_only_one_judged(check, kernels, option, more):
    report = check(kernels("in_fours", more=more), *LAUNCH, option, status=0)
    assert report["findings"] == [] and report["size_condition"] is None


REFUSED = "__global__ void allocates(int **out) { *out = (int *)malloc(4); }\nint main() {}\n"


def test_a_refused_kernel_stops_no_other_and_is_never_ok(gridlens, kernels):
    done = gridlens("check", kernels("right", more=REFUSED), *LAUNCH, status=2)
    lines = done.stdout.splitlines()
    assert lines[0] == "INCOMPLETE: no errors in 1 kernel; 1 more could not be checked"
    assert lines[1].startswith("  right<<<") and lines[1].endswith(": ok") and "  allocates: refused" in done.stdout
    assert "gridlens run" in done.stdout and "allocates" in done.stderr

    report = json.loads(gridlens("check", "--json", kernels("always", more=REFUSED), *LAUNCH, status=1).stdout)
    assert [launch["entry"] for launch in report["launches"]] == ["always"]
    (refusal,) = report["refused"]
    assert refusal["entry"] == "allocates" and "cannot tell what to pass for out" in refusal["reason"]


def test_what_is_about_one_kernel_asks_for_it(gridlens, kernels, tmp_path):
    file = kernels("right", "swapped")
    for option in ("--args=in,out,w,h", "--save=out=out.npy", "--probe=1,1"):
        refusal = gridlens("check", file, option, status=2).stderr
        assert "--entry" in refusal and "swapped" in refusal and option.split("=")[0] in refusal
    assert not (tmp_path / "out.npy").exists()
    assert "first of the file's 2 kernels" in gridlens("sweep", file, "--size=16x16", "--format=f32").stdout


def test_an_allowance_for_no_buffer_is_remarked_on(gridlens, kernels):
    done = gridlens("check", kernels("in_fours"), *LAUNCH, "--allow=unwritten:dst", "--allow=race:dts")
    assert done.stdout.startswith("OK: no errors in") and "race:dts" in done.stderr and "dst" not in done.stderr


def test_a_kernel_with_one_number_for_both_sides_gets_only_squares(check, tmp_path):
    body = "if (x < n && y < n) dst[y * n + x] = src[x * n + y];"
    (tmp_path / "turn.cu").write_text(f"__global__ void turn(const float *src, float *dst, int n) {{ {XY} {body} }}")
    report = check("turn.cu", "--awkward", status=0)
    assert report["size_condition"] is None
    assert all(trial["outcome"] == "passed" for trial in report["awkward"]["sizes"])


def test_a_failing_launch_of_the_file_is_set_against_the_fitted_one(gridlens, check):
    file = ROOT / "tests/verdicts/own-launch.cu"
    report = check(file, status=1)
    assert (
        report["size_condition"]["text"] == "only when the width is a multiple of 32 and the height is a multiple of 8"
    )
    assert report["advice"] == {"options": check(file, "--fit", status=0)["launch"]["options"], "clean": True}
    heading = " ".join(gridlens("check", file, status=1).stdout.split("\n\n")[0].split())
    assert "turned to grey" in heading and "may be in the file's launch" in heading


NARROW = """__global__ void copy(const float *in, float *out, int w, int h) {
    COORDINATE x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    INDEX i = y * w + x; if (x < w && y < h) out[STORED] = in[i]; }"""


@pytest.mark.parametrize(
    ("coordinate", "index", "stored", "kinds"),
    [
        ("int", "unsigned short", "i", ["unwritten", "contested"]),
        ("int", "short", "y * w + x", ["out-of-bounds"]),
        ("int", "unsigned short", "y * w + x", ["unread"]),
        ("unsigned short", "int", "i", []),
    ],
)
def test_an_index_of_16_bits_is_named(check, tmp_path, coordinate, index, stored, kinds):
    text = NARROW.replace("COORDINATE", coordinate).replace("INDEX", index).replace("STORED", stored)
    (tmp_path / "copy.cu").write_text(text)
    findings = check("copy.cu", "--size=400x300", "--no-trials")["findings"]
    assert [(each["kind"], each["cause"]) for each in findings] == [(kind, "narrow-index") for kind in kinds]


def test_an_index_of_16_bits_is_tried_at_a_size_that_it_cannot_reach(check, tmp_path):
    (tmp_path / "copy.cu").write_text("""__global__ void copy(const float *in, float *out, int n) {
        unsigned short i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = in[i]; }
        void launch(float *a, float *b) { int n = 1000; copy<<<(n + 255) / 256, 256>>>(a, b, n); }""")
    (finding,) = check("copy.cu", status=0)["findings"]
    assert (finding["severity"], finding["cause"]) == ("warning", "narrow-index")
    assert "at most 65,536" in finding["message"]


LONG_LOOP = """__global__ void blur(const float *in, float *out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (GUARD || y >= h) return;
    float sum = 0;
    for (int i = 0; i < 10000; i++) sum += in[y * w + min(i, w - 1)];
    out[STORED] = sum; }"""


def test_a_long_loop_hides_no_error(gridlens, tmp_path):
    (tmp_path / "edge.cu").write_text(LONG_LOOP.replace("GUARD", "x > w").replace("STORED", "y * w + x"))
    assert "missing-guard" in gridlens("check", "edge.cu", "--size=50x41", "--no-trials", status=1).stdout
    # This suits an output that is twice as wide, which only a finished trial could tell.
    (tmp_path / "wide.cu").write_text(LONG_LOOP.replace("GUARD", "x >= w").replace("STORED", "2 * (y * w + x)"))
    assert gridlens("check", "wide.cu", "--no-trials", status=2).stdout.startswith("INCOMPLETE")
    assert gridlens("check", "wide.cu", "--no-trials", "--allow=undecided", status=0).stdout.startswith("OK")
