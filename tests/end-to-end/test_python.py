"""`gridlens run script.py`, with each library.

The scripts in tests/scripts assert their own results, and say in comments what gridlens must make of them:

    # has: NAME=WxHxC:TYPE ...                      the last launch from this line has such buffers
    # finds: SEVERITY:KIND[:BUFFER][@PLACE] ...     this line leads to such findings. Any other line leads to none
    <PLACE>                                         marks a line of a kernel. `here` is the line of the comment
"""

import json
import random
import re
import shutil
import sys
import textwrap
from collections import defaultdict

import pytest
from conftest import ROOT, environment_for
from PIL import Image

SCRIPTS = ROOT / "tests/scripts"
MODULES = {"numba": "numba_cuda", "cupy": "cupy", "pycuda": "pycuda", "core": "cuda.core"}

# A launch through nothing but the driver, which needs no library.
BARE = '''
import ctypes
PTX = b""".version 8.0
.target sm_75
.address_size 64
.visible .entry fill(.param .u64 out) {
    .reg .b64 %rd<2>;
    ld.param.u64 %rd1, [out];
    st.global.u32 [%rd1], 7;
    ret;
}"""
driver = ctypes.CDLL("libcuda.so.1")
def launch():
    module, kernel, out, value = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_int()
    arguments = ctypes.byref(ctypes.c_void_p(ctypes.addressof(out)))
    return (driver.cuModuleLoadData(ctypes.byref(module), PTX)
            or driver.cuModuleGetFunction(ctypes.byref(kernel), module, b"fill")
            or driver.cuMemAlloc_v2(ctypes.byref(out), ctypes.c_size_t(4))
            or driver.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
            or driver.cuMemcpyDtoH_v2(ctypes.byref(value), out, ctypes.c_size_t(4))
            or value.value)
'''


@pytest.fixture
def run(gridlens, tmp_path):
    def run_text(text, *words, library=None, status=0, variables=()):
        (tmp_path / "script.py").write_text(text)
        env = {**environment_for(MODULES.get(library, "sys")), **dict(variables)}
        return gridlens("run", "script.py", *words, status=status, env=env)

    return run_text


def findings_by_line(report):
    """Under the line that made the launch or the call."""
    found = defaultdict(list)
    for finding in report["findings"]:
        found[finding["line"]].append(finding)
    for launch in report["launches"]:
        found[launch["made_at"]["line"]] += launch["findings"]
    return found


def matches(finding, want, folder, number):
    what, _, place = want.partition("@")
    parts = what.split(":")
    if parts != [finding["severity"], finding["kind"], finding["buffer"]][: len(parts)]:
        return False
    if place in ("", "here"):
        return not place or finding["line"] == number
    return f"<{place}>" in (folder / finding["file"]).read_text().splitlines()[finding["line"] - 1]


@pytest.mark.parametrize("library", MODULES)
def test_a_script_gets_what_its_comments_say_and_writes_no_cache(gridlens, backend, tmp_path, library):
    folder, home = shutil.copytree(SCRIPTS, tmp_path / "my scripts"), tmp_path / "home"
    home.mkdir()
    env = {**environment_for(MODULES[library]), "HOME": str(home), "XDG_CACHE_HOME": str(home)}
    env["CUDA_CACHE_DISABLE"] = "1"  # the real driver's, under gridlens itself
    script = folder / f"with_{library}.py"
    done = gridlens("run", script.name, "--check", "--json", status=1, cwd=folder, env=env)
    assert "done\n" in done.stderr, done.stderr
    assert {path.name for path in home.iterdir()} <= {"gridlens"}  # its own, of kernels with probes
    assert {path.name for path in folder.iterdir()} == {path.name for path in SCRIPTS.iterdir()}

    report = json.loads(done.stdout)
    found = findings_by_line(report)
    launches = {launch["made_at"]["line"]: launch for launch in report["launches"]}
    for number, line in enumerate(script.read_text().splitlines(), 1):
        wants = line.partition("# finds:")[2].split()
        for want in wants:
            assert any(matches(finding, want, folder, number) for finding in found[number]), (line, found[number])
        assert wants or not found[number], (line, found[number])
        for want in line.partition("# has:")[2].split():
            name, width, height, channels, scalar = re.fullmatch(r"(\w+)=(\d+)x(\d+)x(\d+):(\w+)", want).groups()
            buffer, launch = launches[number]["buffers"][name], launches[number]["launch"]
            assert buffer["size"] == [int(width), int(height)], line
            assert buffer["format"] == scalar + f"x{channels}" * (channels != "1"), line
            assert not any(f"`{name}`" in assumption for assumption in launch["assumptions"]), line


LAUNCHES_WITH_OPTIONS = {
    "cupy": """import cupy
cupy.RawKernel(SOURCE, "fill", ("-DSTEP=3", "-Ihead"))((1,), (32,), (cupy.empty(32, "i"),))""",
    "pycuda": """import numpy, os, pycuda.autoinit, pycuda.compiler, pycuda.driver
module = pycuda.compiler.SourceModule(SOURCE, options=["-D", "STEP=3"], include_dirs=[os.path.abspath("head")])
module.get_function("fill")(pycuda.driver.Out(numpy.empty(32, "i")), block=(32, 1, 1))""",
}


@pytest.mark.parametrize("library", LAUNCHES_WITH_OPTIONS)
def test_a_thread_has_its_variables(run, tmp_path, library):
    (tmp_path / "head").mkdir()
    (tmp_path / "head/start.h").write_text("#define START 100\n")
    source = """
        #include "start.h"
        extern "C" __global__ void fill(int *out) {
            int value = START + threadIdx.x * STEP;
            out[threadIdx.x] = value;
        }"""
    text = f"SOURCE = '''{source}'''\n{LAUNCHES_WITH_OPTIONS[library]}"
    (launch,) = json.loads(run(text, "--check", "--json", "--probe=5,0", library=library).stdout)["launches"]
    assert launch["probe"]["writers"][0]["variables"] == {"value": 115} and launch["probe"]["caveat"] is None


def test_findings_of_a_kernel_in_python_are_spelled_in_python(run):
    text = textwrap.dedent("""
        from numba import cuda, float32
        @cuda.jit
        def mirror(out):
            tile = cuda.shared.array((2, 16), float32)
            x, y = cuda.threadIdx.x, cuda.threadIdx.y
            tile[y, x] = x
            out[y, x] = tile[y, 15 - x]
        @cuda.jit
        def count(bins, image):
            x, y = cuda.grid(2)
            bins[0] += image[y + 1, x]
        image = cuda.device_array((2, 16), "f")
        mirror[1, (16, 2)](image)
        count[1, (16, 2)](cuda.device_array(8, "f"), image)
    """)
    done = run(text, "--check", library="numba", status=1)
    report = " ".join((done.stdout + done.stderr).split())
    for words in ("mirror[1, (16, 2)]", "Put cuda.syncthreads() between", "tile[0, 15]", "image.flat[32]"):
        assert words in report
    assert not re.search(r"<<<|dim3|__s|atomicAdd|cudaMem|(?<!cuda\.)threadIdx", report)


def test_a_thread_in_python_has_its_variables_and_its_axis_is_named(run):
    text = textwrap.dedent("""
        import numpy
        from numba import cuda
        STEP = 3
        @cuda.jit(device=True)
        def halve(value):
            return value // 2 + STEP  # value
        @cuda.jit
        def fill(out, image):
            x, y = cuda.grid(2)
            total = 0
            for turn in range(STEP):
                if turn == 1 or x < 0:
                    continue
                total += image[0,
                               x + y]
            left = x
            while left > 1:
                left //= 2
            wide = out.shape[1] > cuda.threadIdx.x
            out[y, x] = total + halve(x)
        fill[1, (8, 2)](cuda.device_array((2, 8)), cuda.to_device(numpy.arange(16.0).reshape(2, 8)))
    """)
    (launch,) = json.loads(run(text, "--check", "--json", "--probe=5,1", library="numba", status=1).stdout)["launches"]
    variables = {"x": 5, "y": 1, "total": 12.0, "turn": 2, "left": 1, "wide": True}
    assert launch["probe"]["writers"][0]["variables"] == variables and launch["probe"]["caveat"] is None
    report = " ".join(run(text, "--check", "--probe=5,1", "--arch=sm_90", library="numba", status=1).stdout.split())
    assert "ptxas" not in report
    for words in (
        "threads load outside axis 1 of `image`",
        "index 8 is out of bounds for axis 1 with size 8",
        "turn 1 of 3; turn = 0",
        "if 0 == 1 or 5 < 0: > test is false",
        "reads image[0, 6] = 6.0; total = 6.0",
        "while 5 > 1: > turn 1 of 2",
        "wide = 8 > 5 > wide = True",
        "return 5 // 2 + 3 # value",
        "stores out.flat[8*y + x]",
    ):
        assert words in report


def test_a_frame_needs_no_display_and_shows_the_users_own_kernel(run, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    text = textwrap.dedent("""
        import cupy
        cupy.ones(300)
        source = 'extern "C" __global__ void fill(int *out) { out[threadIdx.x] = 1; }'
        cupy.RawKernel(source, "fill")((1,), (32,), (cupy.empty(32, "i"),))
    """)
    frames = []
    for words in ([], ["--launch=2"], ["--launch=1"]):
        run(text, "-o", "frame.png", "--no-panel", "--window=200x100", *words, library="cupy")
        frames.append(Image.open(tmp_path / "frame.png").tobytes())
    assert frames[0] == frames[1] != frames[2]


REFUSALS = {
    "an old CuPy": (None, "import cupy", "CuPy 13.6.0"),
    "an unknown PyCUDA": (None, "import pycuda.compiler", "pycuda.compiler 1.0"),
    "machine code": (None, BARE + "driver.cuModuleLoadData(None, b'\\x7fELF')", "cubin"),
    "a call that is caught": (None, BARE + "launch()\ntry: driver.cuGraphCreate()\nexcept: pass", "cuGraphCreate"),
    "Thrust": ("cupy", "import cupy\ncupy.sort(cupy.asarray([3, 1, 2]))", "`cupy.asarray(numpy.sort(a.get()))`"),
    "CUB": ("cupy", "import cupy\nfrom cupy.cuda import cub\ncub.device_reduce(cupy.asarray([1]), 0, ())", "cub"),
    "the simulator": ("numba", "import os\nos.environ['NUMBA_ENABLE_CUDASIM'] = '1'\nimport numba.cuda", "simulator"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_what_cannot_be_followed_stops_the_script_by_name(run, tmp_path, case):
    library, text, name = REFUSALS[case]
    fakes = {
        "cupy/__init__.py": "from cupy import _version",
        "cupy/_version.py": "__version__ = '13.6.0'",
        "pycuda/__init__.py": "__version__ = '1.0'",
        "pycuda/compiler.py": "",
    }
    for path, source in fakes.items() if library is None else ():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(source)
    done = run(text + "\nprint('went on')", "--check", library=library, status=2)
    assert name in done.stderr and "went on" not in done.stdout


def test_a_library_that_fails_by_itself_shows_its_own_exception(run, tmp_path):
    (tmp_path / "cupy.py").write_text("import os\nclass cuda: set_allocator = lambda _: os.removed_long_ago")
    said = run("import cupy", "--check", status=2).stderr
    assert "AttributeError" in said and "removed_long_ago" in said and "does not know" not in said


def test_a_librarys_kernel_that_is_cut_short_is_no_pass(run):
    text = "import cupy\ntry: print(cupy.ones((4, 3000)).sum(axis=1))\nexcept Exception: pass"
    done = run(text, "--check", "--max-steps=3", library="cupy", status=1)
    assert re.search(r"script.py:2: error: .*\[runaway", done.stdout)


@pytest.mark.parametrize("ending", ["1 / 0", "import threading\nthreading.Thread(target=lambda: 1 / 0).start()"])
def test_an_exception_is_no_pass(run, ending):
    done = run(f"{BARE}launch()\n{ending}", "--check", status=2)
    assert "ZeroDivisionError" in done.stderr and "INCOMPLETE" in done.stdout


def test_a_traceback_has_none_of_the_hooks_frames(run, tmp_path):
    (tmp_path / "cupy.py").write_text("1 / 0")
    said = run("try: import cupy\nexcept Exception: raise ValueError", "--check", status=2).stderr
    assert re.findall(r'File "[^"]*?([^/"]*)"', said) == ["script.py", "cupy.py", "script.py"]


def test_an_exception_in_a_child_counts_only_if_that_has_used_cuda(run):
    worker = "import multiprocessing\nmultiprocessing.get_context('fork').Process(target=lambda: launch() / 0).start()"
    assert "INCOMPLETE" in run(BARE + worker, "--check", status=2).stdout
    helper = "import subprocess, sys\nlaunch()\nsubprocess.run([sys.executable, '-c', '1 / 0'])\nlaunch()"
    assert "OK: no errors in 2 launches" in run(BARE + helper, "--check").stdout


@pytest.mark.parametrize("words", [["./script"], ["python3", "--", "-m", "script"], ["sh", "--", "-c", "./script"]])
def test_python_is_followed_however_it_is_started(gridlens, tmp_path, words):
    (tmp_path / "script.py").write_text(f"#!/usr/bin/env python3\n{BARE}launch()\nimport pycuda.compiler")
    (tmp_path / "script.py").chmod(0o755)
    (tmp_path / "script").symlink_to("script.py")
    (tmp_path / "pycuda").mkdir()
    (tmp_path / "pycuda/__init__.py").write_text("__version__ = '1.0'")
    (tmp_path / "pycuda/compiler.py").write_text("")
    said = gridlens("run", "--check", *words, status=2, env=environment_for("sys")).stderr
    assert "pycuda.compiler 1.0" in said and "gridlens check" not in said


def test_a_script_keeps_its_arguments_and_its_own_start_up(run, tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/sitecustomize.py").write_text("print('customised')")
    text = f"{BARE}import sys\nprint(__name__, sys.argv, launch())"
    done = run(text, "--check", "--", "-x", "a b", variables={"PYTHONPATH": str(tmp_path / "own")})
    assert "customised\n__main__ ['script.py', '-x', 'a b'] 7\n" in done.stdout


@pytest.mark.parametrize(("method", "parent_first", "outcome"), [("spawn", 0, 0), ("fork", 0, 0), ("spawn", 1, 2)])
def test_child_processes_work_in_turn_and_are_refused_at_once(run, method, parent_first, outcome):
    text = BARE + textwrap.dedent(f"""
        import multiprocessing
        if __name__ == "__main__":
            {"launch()" * parent_first}
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                print("got", pool.apply(launch))
    """)
    done = run(text, "--check", status=outcome)
    assert "at once" in done.stderr if outcome else "got 7" in done.stdout and "in 1 launch" in done.stdout


@pytest.mark.parametrize("words", [["other.py"], ["-DX"], ["--build", "true"]])
def test_options_for_a_compiler_are_refused(run, words):
    assert "script" in run("", *words, "--check", status=2).stderr


@pytest.mark.parametrize("seed", range(20))
def test_each_line_of_a_filled_template_is_found_in_its_file(tmp_path, monkeypatch, seed):
    monkeypatch.syspath_prepend(ROOT / "cuda/capture/python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    from gridlens_run import sources

    chance = random.Random(seed)
    before, count = chance.randrange(30), chance.randrange(6, 30)
    filled = chance.sample(range(count), 2)
    lines = [f"  out[{line}] = {'%(n)d' if line in filled else chance.random()};" for line in range(count)]
    path = tmp_path / "script.py"
    path.write_text("# above\n" * before + 'SOURCE = """\n' + "\n".join(lines) + '\n"""\n')
    code = "\n".join(["", *lines, ""]) % {"n": 3}
    found, numbers = sources.find_lines(code, sources.Place(str(path), before + count + 3))
    assert (found, numbers[1:-1]) == (str(path), list(range(before + 2, before + 2 + count)))
    assert sources.laid_out(code, numbers).split("\n")[before + 1 : before + 1 + count] == code.split("\n")[1:-1]
