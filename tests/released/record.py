"""Runs the commands of calls.txt, and as a script records what a released gridlens makes of them.

Usage: record.py PROGRAM CHECKOUT, both of the release. reports.jsonl and stored/ are from commit 29fcc45.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CALLS = [line for line in (HERE / "calls.txt").read_text().splitlines() if line and not line.startswith("#")]
TRACING_COMMANDS = ("check", "sweep", "run", "render")
COMMANDS = (*TRACING_COMMANDS, "list", "help", "--help", "version", "--version")


def run(program, checkout, call, folder, as_json=True):
    """Gives the finished process, and its JSON report if the command has one. A window becomes a file."""
    shutil.copytree(HERE / "files", folder, dirs_exist_ok=True)
    for name, target in {"stored": HERE / "stored", "assets": checkout / "assets", "tests": checkout / "tests"}.items():
        (folder / name).symlink_to(target)
    words = shlex.split(call)
    if words[0] not in COMMANDS:
        words = ["render", *words, "-o", "frame.png"]
    has_report = as_json and (words[0] in ("check", "sweep") or "--check" in words)
    words[1:1] = ["--backend=cpu"] * (words[0] in TRACING_COMMANDS) + ["--json"] * has_report
    done = subprocess.run([program, *words], cwd=folder, capture_output=True, text=True, timeout=600)
    return done, json.loads(done.stdout) if has_report and done.returncode != 2 else None


def record(program, checkout):
    (HERE / "stored").mkdir(exist_ok=True)
    with open(HERE / "reports.jsonl", "w") as reports:
        for call in CALLS:
            with tempfile.TemporaryDirectory() as name:
                done, report = run(program, checkout, call, Path(name))
                assert done.returncode in (0, 1), call + "\n" + done.stderr
                saved = re.findall(r"--save(?: \w+=|-owners )(\S+)", call)
                for array in saved:
                    shutil.copy(Path(name) / array, HERE / "stored")
            line = {"call": call, "status": done.returncode, "saved": saved, "report": report}
            print(json.dumps(line, separators=(",", ":")), file=reports)


if __name__ == "__main__":
    record(*(Path(word).resolve() for word in sys.argv[1:]))
