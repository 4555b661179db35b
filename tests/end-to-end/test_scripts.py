"""Which toolkit the set-up scripts take and what they would install, with every installer replaced by a stand-in."""

import importlib.util
import itertools
import subprocess

import pytest
from conftest import ROOT, environment_for

spec = importlib.util.spec_from_file_location("fetch_toolkit", ROOT / "scripts/fetch_toolkit.py")
fetcher = importlib.util.module_from_spec(spec)
spec.loader.exec_module(fetcher)

MOCKS = """
have() { [[ $(type -t "$1") == function || $1 == nvcc && $(type -P nvcc) ]]; }
as_root() { echo "as root: $*"; }
apt-get() { return 1; }
dpkg-query() { [[ ${*: -1} == present ]] && echo installed || echo not-installed; }
usual_toolkits=("$PWD/usual" "$PWD/fetched")
unset CUDAToolkit_ROOT CUDA_HOME CUDA_PATH
"""


def set_up(commands, folder=None):
    script = f'source "$1"\n{MOCKS}\n{commands}'
    return subprocess.run(
        ["bash", "-c", script, "-", ROOT / "scripts/setup.sh"], capture_output=True, text=True, cwd=folder
    )


def make_toolkits(folder, **releases):
    for name, release in releases.items():
        nvcc = folder / name / "bin/nvcc"
        nvcc.parent.mkdir(parents=True)
        nvcc.write_text(f"#!/bin/sh\necho 'Cuda compilation tools, release {release}, V{release}.119'\n")
        nvcc.chmod(0o755)


def test_only_missing_packages_are_installed_and_named():
    assert set_up("install_packages present").stderr == ""
    said = set_up("install_packages present absent").stderr
    assert "installing absent" in said
    assert said.rstrip().endswith("--no-install-recommends absent")


@pytest.mark.parametrize(
    ("releases", "taken"),
    [
        ({"first": "12.0", "second": "13.0", "usual": "13.0"}, "first"),
        ({"first": "11.5", "second": "12.4", "usual": "13.0"}, "second"),
        ({"first": "11.8", "home": "12.9", "usual": "13.0"}, "home"),
        ({"first": "9.2", "home": "11.8", "usual": "13.0"}, "usual"),
        ({"first": "11.5", "usual": "10.2", "fetched": "12.2"}, "fetched"),
    ],
)
def test_an_old_nvcc_never_wins(tmp_path, releases, taken):
    make_toolkits(tmp_path, **releases)
    done = set_up("PATH=$PWD/first/bin:$PWD/second/bin CUDA_HOME=$PWD/home; need_toolkit; type -P nvcc", tmp_path)
    assert (done.stdout, done.stderr) == (f"{tmp_path}/{taken}/bin/nvcc\n", "")


def test_nor_does_it_win_when_the_program_compiles(gridlens, tmp_path, monkeypatch):
    make_toolkits(tmp_path, old="11.5", recent="12.0")
    for name in ("old", "recent"):
        with open(tmp_path / name / "bin/nvcc", "a") as nvcc:
            nvcc.write(f'[ "$1" = --version ] || touch "{tmp_path}/{name}/used"; exit 1\n')
    monkeypatch.delenv("GRIDLENS_NVCC", raising=False)
    monkeypatch.setenv("PATH", f"{tmp_path}/old/bin:{tmp_path}/recent/bin", prepend=":")
    gridlens("check", ROOT / "tests/released/files/kernel.cu", status=2)
    assert [path.parent.name for path in tmp_path.glob("*/used")] == ["recent"]


LAUNCHES_THROUGH_NVCC = {
    "cupy": 'import cupy\ncupy.RawKernel(SOURCE, "fill", backend="nvcc")((1,), (1,), (cupy.empty(1, "i"),))',
    "pycuda": """import pycuda.autoinit, pycuda.compiler, pycuda.driver
pycuda.compiler.SourceModule(SOURCE).get_function("fill")(pycuda.driver.mem_alloc(4), block=(1, 1, 1))""",
}


@pytest.mark.parametrize("library", LAUNCHES_THROUGH_NVCC)
def test_nor_when_a_script_compiles(gridlens, tmp_path, library):
    make_toolkits(tmp_path, old="11.5")
    env = environment_for(library)
    env |= {"PATH": f"{tmp_path}/old/bin:{env['PATH']}", "CUDA_HOME": f"{tmp_path}/old", "CUDA_PATH": f"{tmp_path}/old"}
    source = 'extern "C" __global__ void fill(int *out) { *out = 1; }'
    (tmp_path / "script.py").write_text(f"SOURCE = {source!r}\n{LAUNCHES_THROUGH_NVCC[library]}")
    assert "OK: no errors in 1 launch" in gridlens("run", "script.py", "--check", env=env).stdout


def test_with_only_an_old_nvcc_a_toolkit_is_fetched(tmp_path):
    make_toolkits(tmp_path, first="11.5", online="13.0")
    fetch = "fetch_toolkit() { /bin/mv online fetched; }"
    done = set_up(f"{fetch}; PATH=$PWD/first/bin; need_toolkit; type -P nvcc", tmp_path)
    assert done.stdout == f"{tmp_path}/fetched/bin/nvcc\n"
    assert f"passing over {tmp_path}/first/bin/nvcc" in done.stderr


def test_fetching_installs_no_driver_and_a_failure_says_what_to_do(tmp_path):
    python = "function /usr/bin/python3 { [[ $2 == --compiler ]] && echo g++-12; }"
    done = set_up(f"{python}; PATH=$PWD; need_toolkit", tmp_path)
    installed = [
        line.split("--no-install-recommends ")[1] for line in done.stderr.splitlines() if "apt-get install" in line
    ]
    assert installed == ["python3-venv", "g++-12"]
    assert done.returncode == 2 and "CUDA_HOME" in done.stderr


@pytest.mark.parametrize(
    ("driver", "gcc", "glibc", "version", "suffix"),
    [
        (None, 12, (2, 36), (13, 0), ""),  # Debian 12
        ((12, 2), 12, (2, 36), (12, 2), ""),  # with its own driver, 535
        ((12, 2), 13, (2, 39), (12, 2), "-12"),  # Ubuntu 24.04
        ((12, 7), 13, (2, 39), (12, 6), ""),  # a driver's version that no toolkit had
        ((13, 3), 11, (2, 35), (13, 0), ""),  # Ubuntu 22.04
        ((11, 4), 11, (2, 35), (13, 0), ""),
        ((12, 4), 14, (2, 41), (13, 0), ""),  # Debian 13
        ((13, 0), 15, (2, 42), (13, 2), ""),
    ],
)
def test_the_release_suits_the_driver_and_the_compiler(driver, gcc, glibc, version, suffix):
    release = fetcher.choose(driver, glibc)
    assert (release.version, fetcher.gcc_suffix(release, gcc)) == (version, suffix)


def test_the_driver_can_run_the_release_whenever_there_is_one_that_it_can():
    for driver, minor in itertools.product(itertools.product((11, 12, 13, 14), range(10)), range(31, 46)):
        allowed = [release for release in fetcher.RELEASES if (2, minor) <= release.newest_glibc]
        chosen = fetcher.choose(driver, (2, minor))
        assert chosen in allowed
        assert (chosen.version <= driver) == any(release.version <= driver for release in allowed)


def test_a_fetch_replaces_only_its_own_folder_and_leaves_none_if_it_fails(tmp_path, monkeypatch):
    def fail(folder, *_):
        (folder / "half").touch()
        raise OSError

    monkeypatch.setattr(fetcher, "fill", fail)
    (tmp_path / "notes.txt").touch()
    with pytest.raises(SystemExit, match="holds other files"):
        fetcher.fetch(tmp_path, fetcher.RELEASES[0], "")
    with pytest.raises(OSError):
        fetcher.fetch(tmp_path / "toolkit", fetcher.RELEASES[0], "")
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_ci_refuses_an_unknown_stage_before_it_runs_any():
    done = subprocess.run([ROOT / ".ci/run", "lint", "lnit"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "'lnit'" in done.stderr and "sanitizers" in done.stderr
