"""Fixtures that run the built program. GRIDLENS names it, and GRIDLENS_TEST_BACKEND the back end under test."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GRIDLENS", ROOT / "build/gridlens")).resolve()
BACKEND = os.environ.get("GRIDLENS_TEST_BACKEND", "cpu")
EXIT_SKIPPED = 77
PYTHON_LIBRARIES = ROOT / "build/python-libraries"  # scripts/test makes it


def pytest_collection_modifyitems(items):
    if BACKEND == "gpu":
        probe = subprocess.run([PROGRAM, "check", "--size=1x1", "--backend=gpu"], capture_output=True, text=True)
        if "no usable GPU" in probe.stderr:
            pytest.exit(probe.stderr, EXIT_SKIPPED)
        items[:] = [item for item in items if "backend" in item.fixturenames]


def environment_for(library):
    """One whose python3 has the library. Without scripts/test's own, the test is skipped unless it is installed."""
    if PYTHON_LIBRARIES.exists():
        if library == "cupy" and sys.version_info < (3, 11):
            pytest.skip("CuPy 14.3 needs Python 3.11")
        return {**os.environ, "PATH": f"{PYTHON_LIBRARIES}/bin:{os.environ['PATH']}"}
    too_old = "cupy.__version__.split('.') < ['14', '3']"
    probe = f"import cupy; exit({too_old})" if library == "cupy" else f"import {library}"
    if subprocess.run(["python3", "-c", probe], capture_output=True).returncode:
        pytest.skip(f"python3 has no {library} that gridlens can run; scripts/test installs it")
    return dict(os.environ)


@pytest.fixture
def backend():
    """A test that takes this runs once on each back end."""
    return BACKEND


@pytest.fixture
def gridlens(tmp_path):
    """Runs a command in the test's own folder, on the back end under test, and checks its exit status.

    Fixes are tried only with trials=True, since each takes another compile.
    """

    def run(command, *words, status=0, timeout=300, trials=False, **options):
        chosen = [f"--backend={BACKEND}"] if command in ("check", "render", "run", "sweep") else []
        chosen += ["--no-trials"] * (command in ("check", "render", "run") and not trials)
        call = [str(word) for word in (PROGRAM, command, *chosen, *words)]
        options.setdefault("cwd", tmp_path)
        done = subprocess.run(call, capture_output=True, text=True, errors="replace", timeout=timeout, **options)
        assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def check(gridlens):
    """The JSON report of `gridlens check`."""
    return lambda *words, status=(0, 1): json.loads(gridlens("check", "--json", *words, status=status).stdout)
