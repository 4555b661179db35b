"""What the last release showed and stored still works: its manual's commands, its kernel files, its arrays, and every
key and value of its JSON reports. tests/released has what that release itself made of each command."""

import json
import re
import runpy
import shlex

import numpy as np
import pytest
from conftest import PROGRAM, ROOT

RELEASED = ROOT / "tests/released"
recorder = runpy.run_path(RELEASED / "record.py")
STORED = {line["call"]: line for line in map(json.loads, (RELEASED / "reports.jsonl").read_text().splitlines())}
SHOWN = (RELEASED / "calls.txt").read_text().split("\n\n")[0].splitlines()[1:]

# Text for a person, whose wording is free. The keys must stay.
WORDED = {"summary", "message", "fix", "assumptions", "options", "own_launch", "index", "access", "remark", "command"}

# What docs/CHANGELOG.md says has changed: a pattern for the calls, and the keys whose values may then differ.
CHANGED = {
    "lesson": {"line", "kernel"},
    "assets/lessons/.* --grid": {"grid", "threads", "idle_threads", "buffers", "memory"},
    "^(check|sweep) kernel.cu": {"buffers", "memory", "bytes", "sectors_per_request"},  # its channels are inferred
    "--kernel|--guard": {"file", "line"},
    "--mapping wide": {"load"},
    "--expect": {"pixel"},
    "pitch.cu|--lesson pitch": {"cause", "symptom"},
}


def changed_keys(call):
    return set().union(*(keys for pattern, keys in CHANGED.items() if re.search(pattern, call)))


def losses(old, new, changed, path=""):
    """Where `new` lacks something of `old`. It may have more keys, and its lists more items and another order."""
    if isinstance(old, dict) and isinstance(new, dict):
        found = [f"{path}.{key} is gone" for key in old if key not in new]
        kept = [key for key in old if key in new and key not in WORDED | changed]
        return found + [loss for key in kept for loss in losses(old[key], new[key], changed, f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and new and all(isinstance(item, dict) for item in old):
        nearest = (min((losses(item, other, changed, f"{path}[]") for other in new), key=len) for item in old)
        return [loss for found in nearest for loss in found]
    return [] if old == new else [f"{path} was {old}, and is {new}"]


def test_losses_are_found_and_gains_are_not():
    old = {"a": [{"n": 1}, {"n": 2}], "size": [3, 4], "summary": "old"}
    assert (
        losses(old, {"a": [{"n": 2, "m": 0}, {"n": 3}, {"n": 1}], "size": [3, 4], "summary": "", "b": 0}, set()) == []
    )
    assert len(losses(old, {"a": [{"n": 1}], "size": [4, 3]}, set())) == 3


def test_every_call_was_recorded():
    assert list(STORED) == recorder["CALLS"]


@pytest.mark.parametrize("call", STORED)
def test_call_gives_what_it_gave(call, tmp_path):
    stored = STORED[call]
    done, report = recorder["run"](PROGRAM, ROOT, call, tmp_path)
    assert done.returncode == stored["status"], done.stdout + done.stderr
    assert not (lost := losses(stored["report"], report, changed_keys(call))), "\n".join(lost)
    for name in stored["saved"]:
        old, new = np.load(RELEASED / "stored" / name), np.load(tmp_path / name)
        assert old.dtype == new.dtype and np.array_equal(old, new), name
    if "frame.png" in done.args:
        assert (tmp_path / "frame.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("call", [call for call in SHOWN if STORED[call]["report"]])
def test_a_shown_command_has_the_same_status_without_json(call, tmp_path):
    done, _ = recorder["run"](PROGRAM, ROOT, call, tmp_path, as_json=False)
    assert done.returncode == STORED[call]["status"] and done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("call", [call for call in STORED if call.startswith("check")])
def test_a_stored_launch_line_gives_the_same_launch(call, tmp_path):
    report = STORED[call]["report"]
    files = [word for word in call.split() if word.endswith((".cu", ".ptx"))]
    done, again = recorder["run"](PROGRAM, ROOT, f"check {shlex.join(files)} {report['launch']['options']}", tmp_path)
    assert again, done.stderr
    rewritten = changed_keys(call) & {"kernel", "load"}  # the line leaves nothing else to be inferred
    assert losses({key: report[key] for key in ("launch", "buffers", "memory")}, again, rewritten) == []
