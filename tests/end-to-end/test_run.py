"""`gridlens run`: whole programs, their launches, and what is wrong in their host code."""

import json
import os
import resource
import signal
import subprocess
import time

import pytest
from conftest import PROGRAM, ROOT
from PIL import Image

PROGRAMS = ROOT / "tests/programs"
HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
FILL = """__global__ void fill(int *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * width + x] = x + y;
}
"""


@pytest.fixture
def run(gridlens):
    """The JSON report, with what the program printed under "printed"."""

    def report(*words, status=(0, 1), **options):
        done = gridlens("run", "--check", "--json", *words, status=status, **options)
        return json.loads(done.stdout) | {"printed": done.stderr}

    return report


@pytest.fixture
def write(tmp_path):
    """Writes a program of some kernels and the body of its main()."""

    def source(body, kernels=FILL, name="program.cu"):
        (tmp_path / name).write_text(f"{HEADERS}{kernels}\nint main(int count, char **words) {{\n{body}\n}}\n")
        return name

    return source


def findings(report):
    return report["findings"] + [finding for launch in report["launches"] for finding in launch["findings"]]


@pytest.mark.parametrize(
    ("name", "cause", "printed"),
    [
        ("pitch", "pitch-ignored", "0 1 2\n3 4 5\n6 7 8\n"),
        ("launch-shape", "unused-dimension", "0 1 2 3 4\n5 6 7 8 9\n"),
        ("edge-guard", "missing-guard", "0 wrong, last 66048\n"),
        ("unused-dimension", "unused-dimension", "0.5 49.5 200 398\n"),
    ],
)
def test_a_lesson_as_a_program_gets_its_cause_and_its_fix_is_clean(run, backend, name, cause, printed):
    assert cause in {finding["cause"] for finding in findings(run(PROGRAMS / f"{name}.cu", status=1))}
    fixed = run(PROGRAMS / f"{name}.cu", "-DFIXED", status=0)
    assert (findings(fixed), fixed["printed"], fixed["launches"][0]["backend"]) == ([], printed, backend)


def test_every_group_of_calls_does_what_it_does_on_a_gpu(run, backend):
    report = run(PROGRAMS / "calls.cu", status=0)
    assert report["printed"] == (PROGRAMS / "calls.txt").read_text()
    assert findings(report) == []


def test_random_copies_and_sets_agree_with_the_hosts_own(run, backend):
    assert run(PROGRAMS / "random-copies.cu", status=0)["printed"] == "0 of 600 steps differ\n"


def test_thrust_works_and_is_not_blamed_for_its_ways(run, write):
    headers = "#include <thrust/device_vector.h>\n#include <thrust/sequence.h>\n#include <thrust/sort.h>\n"
    body = """thrust::device_vector<int> v(10000);
        thrust::sequence(v.begin(), v.end()), thrust::sort(v.begin(), v.end(), thrust::greater<int>());
        printf("%d %d", (int)v[0], thrust::reduce(v.begin(), v.end()));"""
    report = run(write(body, headers), status=0)
    assert (report["printed"], findings(report)) == ("9999 49995000", [])


def test_unwritten_is_judged_over_the_whole_program(run, write, backend):
    program = write("""
        int *d[6], host[40 * 30] = {};
        for (int i = 0; i < 5; i++) cudaMalloc(&d[i], sizeof host);
        cudaMallocManaged(&d[5], sizeof host);
        dim3 block(8, 8), half(5, 2);
        auto back = [&](int i, size_t size) { cudaMemcpy(host, d[i], size, cudaMemcpyDeviceToHost); };
        fill<<<half, block>>>(d[0], 40, 15), fill<<<half, block>>>(d[0] + 600, 40, 15), back(0, sizeof host);
        fill<<<half, block>>>(d[1], 40, 30), back(1, 16 * 40 * 4);
        fill<<<half, block>>>(d[2], 40, 30), back(2, sizeof host);
        cudaMemset(d[3], 0, sizeof host), fill<<<half, block>>>(d[3], 40, 30), back(3, sizeof host);
        fill<<<half, block>>>(d[4], 40, 30), fill<<<1, 4>>>(d[4] + 1196, 4, 1), back(4, sizeof host);
        fill<<<half, block>>>(d[5], 40, 30), cudaDeviceSynchronize();
    """)
    launches = run(program, status=1)["launches"]
    found = [[(f["kind"], f["severity"]) for f in launch["findings"]] for launch in launches]
    error, warning = [("unwritten", "error")], [("unwritten", "warning")]
    assert found == [[], [], [], error, warning, [], error, warning]
    assert launches[3]["findings"][0]["cause"] == "grid-too-small"
    assert "assumes" not in launches[3]["findings"][0]["message"]
    assert "556 elements" in launches[6]["findings"][0]["summary"]
    run(program, "--allow", "unwritten", status=0)


def test_a_shape_is_assumed_unless_numbers_steps_and_allocation_agree(run, write):
    kernels = """#define X (blockIdx.x * blockDim.x + threadIdx.x)
    #define Y (blockIdx.y * blockDim.y + threadIdx.y)
    __device__ float beside(const float *in, int i) { return in[max(i - 1, 0)] + in[min(i + 1, 6999)]; }
    __global__ void named(const float *in, float *out, int width, int height) {
        if (X < width && Y < height) out[Y * width + X] = beside(in, Y * width + X);
    }
    __global__ void covered(const float *in, float *out, int a, int b) {
        if (X < a && Y < b) out[Y * a + X] = beside(in, Y * a + X);
    }
    __global__ void flat(const float *in, float *out, int w, int h) {
        if (X >= w && X < w * h - w) out[X] = in[X - 1] + in[X + 1] + in[X - w] + in[X + w];
    }
    __global__ void unnamed(const float *in, float *out, int a, int b) {
        if (X >= a && X < a * b - a) out[X] = in[X - 1] + in[X + 1] + in[X - a] + in[X + a];
    }
    __global__ void planes(const float *in, float *out, int width, int height) {
        int at = Y * width + X;
        for (int k = 0; k < 3 && X < width && Y < height; k++, at += width * width) out[at] = in[at];
    }"""
    body = """float *in, *out; cudaMalloc(&in, 28000), cudaMalloc(&out, 28000), cudaMemset(in, 0, 28000);
        named<<<dim3(11, 7), dim3(10, 10)>>>(in, out, 100, 70), covered<<<dim3(7, 5), dim3(16, 16)>>>(in, out, 100, 70);
        flat<<<28, 256>>>(in, out, 100, 70), unnamed<<<28, 256>>>(in, out, 100, 70);
        cudaMalloc(&in, 36864), cudaMalloc(&out, 36864), cudaMemset(in, 0, 36864);
        planes<<<dim3(3, 4), dim3(16, 16)>>>(in, out, 48, 64);"""
    *stencils, planes = run(write(body, kernels), "--no-trials", status=1)["launches"]
    found = [[(f["kind"], f["severity"], "assumes" in f["message"]) for f in each["findings"]] for each in stencils]
    assert found == [[("wrapped", "error", False)]] * 3 + [[("wrapped", "warning", True)]]
    assert planes["findings"][0]["cause"] == "wrong-plane-stride"


def test_a_program_that_fails_is_not_ok(gridlens, write):
    body = """int *d; cudaMalloc(&d, 40), fill<<<1, dim3(5, 2)>>>(d, 5, 2);
        if (count > 1) fill<<<1, 2000>>>(d, 2, 5), cudaGetLastError();
        return 1;"""
    last = gridlens("run", write(body), "--check", status=0).stdout.splitlines()[-1]
    assert last.startswith("INCOMPLETE") and "exited with status 1" in last
    assert "error: fill is never run" in gridlens("run", write(body), "--check", "--", "refused", status=1).stdout


def test_a_finding_in_a_header_has_its_line_and_a_short_path(gridlens, write, tmp_path):
    for folder in ("include", "src"):
        (tmp_path / folder).mkdir()
    (tmp_path / "include/k.cuh").write_text("__global__ void k(int *out)\n{\n    out[threadIdx.x] = 7;\n}\n")
    program = write("int *d; cudaMalloc(&d, 40), k<<<1, 11>>>(d);", '#include "../include/k.cuh"', "src/main.cu")
    text = gridlens("run", program, "--check", "--no-trials", status=1).stdout
    assert "\ninclude/k.cuh:3: error" in text and "3 | out[threadIdx.x] = 7;" in text


def test_a_volume_gets_no_cause_that_takes_it_for_an_image(run, write):
    kernels = """__global__ void interior(float *out, int n) {
        int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
        if (x && y && z && x < n - 1 && y < n - 1 && z < n - 1) out[(z * n + y) * n + x] = 1;
    }"""
    body = """float *d, host[512]; cudaMalloc(&d, sizeof host);
        interior<<<dim3(1, 1, 2), dim3(8, 8, 4)>>>(d, 8), cudaMemcpy(host, d, sizeof host, cudaMemcpyDeviceToHost);"""
    (finding,) = findings(run(write(body, kernels), status=1))
    assert (finding["kind"], finding["cause"]) == ("unwritten", "unknown") and "296 elements" in finding["summary"]


def describe(name, buffer):
    sides = [*buffer["size"], buffer["depth"]][: 2 + (buffer["depth"] > 1)]
    return f"{name} {'x'.join(map(str, sides))} {buffer['format']}" + " planes" * (buffer["layout"] == "planes")


def test_shapes_are_inferred_from_names_steps_and_copies(run, backend):
    source = PROGRAMS / "shapes.cu"
    report = run(source, status=0)
    expected = [line.split("// ")[1].split(", ") for line in source.read_text().splitlines() if "<<<" in line]
    shapes = [[describe(*item) for item in launch["buffers"].items()] for launch in report["launches"]]
    assert shapes == expected
    assert [finding for finding in findings(report) if finding["kind"] != "uncoalesced"] == []


@pytest.mark.parametrize("name", ["volumes.cu", "regions.cu"])
def test_volumes_and_regions_get_their_shapes_and_only_true_findings(run, backend, name):
    lines = (PROGRAMS / name).read_text().splitlines()
    report = run(PROGRAMS / name, status=1)
    found = [
        ", ".join(describe(*item) for item in launch["buffers"].items())
        + "".join(f": {finding['kind']} {finding['cause']}" for finding in launch["findings"][:1])
        for launch in report["launches"]
    ]
    assert found == [line.split("// ")[1] for line in lines if "<<<" in line]
    assert report["findings"] == []


def test_buffer_corrects_planes(run, write):
    kernels = """__global__ void planes(float *out, int width, int height) {
        for (int c = 0; c < 3; c++) out[(c * height + blockIdx.y) * width + threadIdx.x] = 1;
    }"""
    program = write("float *d; cudaMalloc(&d, 36 * 20 * 12); planes<<<dim3(1, 20), 36>>>(d, 36, 20);", kernels)
    for spec, wanted in [("out:20x36x3", "out 20x36x3 f32"), ("out:36x60", "out 36x60 f32")]:
        launches = run(program, "--buffer", spec, status=0)["launches"]
        assert describe("out", launches[0]["buffers"]["out"]) == wanted


def test_a_launch_does_not_keep_an_earlier_ones_width(run, backend):
    report = run(ROOT / "tests/verdicts/two-widths.cu", status=0)
    assert [launch["buffers"]["out"]["size"] for launch in report["launches"]] == [[110, 48], [100, 48]]
    assert findings(report) == []


def test_launches_alike_each_name_their_own_copy(run, write):
    body = """int *a, *b, host[10]; cudaMalloc(&a, 40), cudaMalloc(&b, 40);
        for (int *d : {a, b}) fill<<<1, 5>>>(d, 5, 2);
        cudaMemcpy(host, a, 40, cudaMemcpyDeviceToHost);
        cudaMemcpy(host, b, 40, cudaMemcpyDeviceToHost);"""
    first, second = findings(run(write(body), status=1))
    assert "line 12 copies" in first["message"] and "line 13 copies" in second["message"]


def test_a_call_inlined_from_a_library_is_placed_on_the_users_line(run, write, tmp_path):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "release.h").write_text("""#define INLINED inline __attribute__((always_inline))
        INLINED void inner(void *pointer) { cudaFree(pointer); }
        INLINED void release(void *pointer) { inner(pointer); }""")
    body = """auto lambda = [&] {
            release(&count);
        };
        lambda();"""
    (finding,) = findings(run(write(body, "#include <release.h>"), "-I", folder, status=1))
    assert (finding["kind"], finding["line"]) == ("host-pointer", 7)


def test_a_program_keeps_the_signals_that_are_ignored(run, write):
    program = write('raise(SIGHUP), printf("alive");', "#include <signal.h>")
    report = run(program, status=2, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert report["printed"].startswith("alive")


def test_buffer_corrects_a_shape(run, gridlens):
    source = PROGRAMS / "launch-shape.cu"
    launch = run(source, "--buffer", "out:2x5:u32")["launches"][0]
    assert (launch["buffers"]["out"]["size"], launch["buffers"]["out"]["format"]) == ([2, 5], "u32")
    assert launch["launch"]["assumptions"] == []
    assert "assumes" not in json.dumps(launch["findings"])
    for spec, complaint in [("out:6x2", "allocation has 40"), ("in:5x2", "no launch has"), ("out:fill=1", "fill=")]:
        assert complaint in gridlens("run", source, "--check", "--buffer", spec, status=2).stderr


def test_a_program_keeps_its_arguments_input_and_output(gridlens, write):
    program = write('printf("%d %s %s %c\\n", count, words[1], words[2], getchar()); return 3;')
    done = gridlens("run", program, "--check", "--", "--json", "a b;c", input="z", status=2)
    assert done.stdout.startswith("3 --json a b;c z\n")
    assert "exited with status 3" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("INCOMPLETE") and "no launch ran" in done.stderr


def test_several_files_and_a_library_with_awkward_names(run, tmp_path):
    folder = tmp_path / "it's $(touch injected) `touch injected`"
    (folder / "include").mkdir(parents=True)
    (folder / "include/value.h").write_text("#define VALUE (forked + 1)\n")
    (folder / "seven.c").write_text("int seven(void) { return 7; }\n")
    subprocess.run(["cc", "-c", "seven.c"], cwd=folder, check=True)
    subprocess.run(["ar", "rc", "libseven.a", "seven.o"], cwd=folder, check=True)
    for name, value in [("first", "VALUE"), ("second", "20")]:
        (folder / f"{name};.cu").write_text(f"""#include <value.h>
            static __device__ int cell;
            static __global__ void set() {{ cell = {value}; }}
            int {name}() {{ int v; set<<<1, 1>>>(); cudaMemcpyFromSymbol(&v, cell, 4); return v; }}""")
    (folder / "main.cpp").write_text("""#include <cstdio>
        int first(), second(); extern "C" int seven();
        int main() { int early = first(); printf("%d %d %d\\n", early, second(), seven()); }""")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    files = [folder / name for name in ("first;.cu", "main.cpp", "second;.cu")]
    options = ["-I", folder / "include", "-Dforked=4", "-L", folder, "-lseven", "-lcudart"]
    report = run(*files, *options, status=0, env=os.environ | {"TMPDIR": str(scratch)})
    assert report["printed"] == "5 20 7\n"
    assert [launch["made_at"] for launch in report["launches"]] == [{"file": str(f), "line": 4} for f in files[::2]]
    assert not list(tmp_path.rglob("injected")) and not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("body", "options", "complaint"),
    [
        ("cudaGraph_t g; cudaGraphCreate(&g, 0); cudaGraphDestroy(g);", [], "cudaGraphCreate on line 10, which"),
        ("", ["-lcublas"], "-lcublas"),
        ("", ["-l", "m;touch injected"], "cannot be given to nvcc"),
        ("nonsense;", [], "program.cu(10)"),
        ("", ["--launch", "1"], "made 0 launches"),
    ],
)
def test_refusals_name_their_cause(gridlens, write, body, options, complaint):
    assert complaint in gridlens("run", write(body), "--check", *options, status=2).stderr


def test_a_kernel_alone_is_sent_to_check(gridlens, tmp_path):
    (tmp_path / "kernel.cu").write_text(FILL)
    assert "gridlens check" in gridlens("run", "kernel.cu", "--check", status=2).stderr


def test_too_many_buffers_are_refused_only_if_they_are_used(gridlens, write):
    kernels = "__global__ void last(int **all, int which) { *all[which] = 1; }"
    body = """int *all[40], **table;
        for (int *&each : all) cudaMalloc(&each, 1 << 20);
        cudaMalloc(&table, sizeof all), cudaMemcpy(table, all, sizeof all, cudaMemcpyHostToDevice);
        last<<<1, 1>>>(table, atoi(words[1]));"""
    gridlens("run", write(body, kernels), "--check", "--", "3")
    assert "limit of 30" in gridlens("run", "program.cu", "--check", "--", "39", status=2).stderr


def test_allocations_outnumber_windows(run, write):
    program = write("""
        static int *kept[6000];
        int failures = 0, *cell, value;
        for (int i = 0; i < 6000; i++) {
            failures += cudaMalloc(&kept[i], 70000) || cudaMallocManaged(&cell, 70000) || cudaFree(cell);
            failures += i < 100 && cudaMallocHost(&cell, 70000);
        }
        fill<<<1, 2>>>(kept[5999], 2, 1);
        cudaMemcpy(&value, kept[5999] + 1, 4, cudaMemcpyDeviceToHost);
        for (int *each : kept) failures += cudaFree(each);
        printf("%d %d\\n", failures, value);
    """)
    assert run(program, status=0)["printed"] == "0 1\n"


def test_an_index_of_twice_the_length_lands_between_rows_that_share_a_buffer(run, write):
    kernels = "__global__ void poke(int *row, int at) { row[at] = 1; }"
    body = "int *rows[12]; for (int *&row : rows) cudaMalloc(&row, 4096); poke<<<1, 1>>>(rows[9], 2047);"
    assert [finding["kind"] for finding in findings(run(write(body, kernels), status=1))] == ["out-of-bounds"]


def test_rows_that_share_a_buffer_check_clean(run, write):
    kernels = "__global__ void number(int **rows) { rows[blockIdx.x][threadIdx.x] = blockIdx.x; }"
    body = """int **rows; cudaMallocManaged(&rows, 100 * sizeof *rows);
        for (int y = 0; y < 100; y++) cudaMallocManaged(&rows[y], 5 * sizeof(int));
        number<<<100, 5>>>(rows), cudaDeviceSynchronize(), printf("%d", rows[99][4]);"""
    report = run(write(body, kernels), status=0)
    assert (report["printed"], findings(report)) == ("99", [])


def test_an_overrun_is_found_among_any_number_of_small_allocations(run, write, backend):
    kernels = """__global__ void set(int **rows, int y, int x) { rows[y][x] = 1; }
        __global__ void get(int **rows, int y, int x) { rows[0][0] = rows[y][x]; }"""
    body = """int *rows[200], **table;
        for (int y = 0; y < 200; y++) cudaMalloc(&rows[y], 4 * y + 4), cudaMemset(rows[y], 0, 4 * y + 4);
        cudaMalloc(&table, sizeof rows), cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
        for (int y : {50, 127, 199}) set<<<1, 1>>>(table, y, y), get<<<1, 1>>>(table, y, y);
        set<<<1, 1>>>(table, 127, 128), get<<<1, 1>>>(table, 150, 153);
        get<<<1, 1>>>(table, 60, 0), get<<<1, 1>>>(table, 60, 0), cudaFree(rows[60]), get<<<1, 1>>>(table, 60, 0);"""
    launches = run(write(body, kernels), status=1)["launches"]
    found = {launch["number"]: f["message"] for launch in launches for f in launch["findings"]}
    assert [f["kind"] for launch in launches for f in launch["findings"]] == ["out-of-bounds"] * 3
    assert "byte 512 of one that has 512" in found[7] and "byte 612 of one that has 604" in found[8]
    assert "freed" in found[11]


def test_a_block_that_needs_too_many_registers_is_rejected(run, write):
    kernels = """__global__ void hungry(volatile float *data) {
        float v[90];
        _Pragma("unroll") for (int i = 0; i < 90; i++) v[i] = data[threadIdx.x * 90 + i];
        _Pragma("unroll") for (int i = 0; i < 90; i++) data[threadIdx.x * 90 + i] = v[89 - i];
    }"""
    body = """float *d; cudaMalloc(&d, 1024 * 360), cudaMemset(d, 0, 1024 * 360);
        cudaFuncAttributes a; cudaFuncGetAttributes(&a, hungry);
        int most = a.maxThreadsPerBlock, grid, best, blocks;
        cudaOccupancyMaxPotentialBlockSize(&grid, &best, hungry);
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hungry, most + 32, 0);
        printf("%d %d %d %d ", a.numRegs > 90, most * a.numRegs <= 65536, best == most, blocks);
        hungry<<<1, most>>>(d), printf("%d ", cudaGetLastError());
        hungry<<<1, most + 1>>>(d), printf("%s", cudaGetErrorName(cudaGetLastError()));
        hungry<<<1, 1024>>>(d);"""
    report = run(write(body, kernels), status=1)
    assert (report["printed"], report["launch_count"]) == ("1 1 1 0 0 cudaErrorLaunchOutOfResources", 1)
    asked, unasked = report["findings"]
    assert [(f["kind"], f["severity"]) for f in (asked, unasked)] == [("rejected-launch", s) for s in ("note", "error")]
    assert "registers" in asked["message"] and "__launch_bounds__(1024)" in unasked["fix"]


def test_a_long_loop_is_folded_in_bounded_memory(write, tmp_path):
    kernels = "__global__ void step(int *sum, int i) { sum[i == 50000] += 1; }"
    body = """int *sum, host;
        cudaMalloc(&sum, 4), cudaMemset(sum, 0, 4);
        for (int i = 0; i < 100000; i++) step<<<1, 1>>>(sum, i);
        cudaMemcpy(&host, sum, 4, cudaMemcpyDeviceToHost), printf("%d\\n", host);"""
    # A sanitizer holds on to freed memory unless it is told not to.
    options = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=8"
    command = [PROGRAM, "run", write(body, kernels), "--check", "--backend=cpu"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, env=os.environ | {"ASAN_OPTIONS": options}
    )
    assert done.returncode == 1 and done.stdout.startswith("99999\n"), done.stdout + done.stderr
    assert "launches 1 to 256, and 99,742 later: step" in done.stdout
    assert "launch 50,001: step" in done.stdout and "launch 100,000: step" in done.stdout
    assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 1 << 20  # KiB, nvcc's included


def test_repeated_findings_are_folded(gridlens, write):
    body = """int *d; cudaMalloc(&d, 40);
        for (int i = 0; i < 300; i++) fill<<<1, 2000>>>(d, 5, 2), fill<<<1, 5>>>(d - 1, 5, 2);"""
    text = gridlens("run", write(body), "--check", status=1).stdout
    assert (text.count("[rejected-launch]"), text.count("[out-of-bounds")) == (1, 1)
    assert "(300 times)" in text and "299 more like it" in text


def test_a_repeated_launch_still_sees_what_the_host_changes(run, write, backend):
    kernels = "__global__ void twice(int *out, const int *in) { *out = 2 * *in; }"
    body = """int *in, *out, host; cudaMalloc(&in, 4), cudaMalloc(&out, 4);
        for (int value : {1, 2, 2}) {
            cudaMemcpy(in, &value, 4, cudaMemcpyHostToDevice), cudaMemset(out, 0, 4);
            for (int i = 0; i < 4; i++) twice<<<1, 1>>>(out, in);
            cudaMemcpy(&host, out, 4, cudaMemcpyDeviceToHost), printf("%d ", host);
        }"""
    report = run(write(body, kernels), status=0)
    assert (report["printed"], len(report["launches"])) == ("2 4 4 ", 12)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_program_leaves_its_launches(write, tmp_path, number):
    body = """int *d; cudaMalloc(&d, 40), fill<<<1, dim3(5, 2)>>>(d, 5, 2);
        fputs("ready\\n", stderr);
        for (;;) fill<<<1, dim3(5, 2)>>>(d, 5, 2), usleep(1000);"""
    command = [PROGRAM, "run", write(body), "--check", "--json", "--backend=cpu"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        assert process.stderr.readline() == "ready\n"
        process.send_signal(number)  # as `timeout` does: to gridlens, and then to its whole group
        for _ in range(20):
            os.killpg(process.pid, number)
            time.sleep(0.0002)
        report = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, report["program"]["ending"], findings(report)) == (2, "interrupted", [])
    assert report["launches"][0]["buffers"]["out"]["unwritten"] == 0


def test_each_launch_can_be_drawn_even_after_a_crash(gridlens, write, tmp_path, backend):
    body = """int *d; cudaMalloc(&d, 64 * 48 * 4);
        fill<<<dim3(8, 6), dim3(8, 8)>>>(d, 64, 48), fill<<<dim3(2, 2), dim3(32, 32)>>>(d, 64, 48);
        return *d;"""

    def frame(*options):
        done = gridlens("run", write(body), "-o", "frame.png", "--window=320x240", "--no-panel", *options)
        assert "[device-pointer]" in done.stderr
        return Image.open(tmp_path / "frame.png").tobytes()

    assert frame() != frame("--launch", "2") == frame("--keys", "PageDown")


def test_with_no_display_the_findings_and_the_way_forward_are_printed(gridlens):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    text = gridlens("run", PROGRAMS / "pitch.cu", status=2, env=bare).stderr
    assert "[padding" in text and "-o FILE.png" in text and "--check" in text
