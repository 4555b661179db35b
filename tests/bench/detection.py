#!/usr/bin/python3
"""Which of the lessons' mistakes compute-sanitizer and gridlens report: tests/bench/detection.py

The lessons become one program, which runs those that its arguments name, and both checkers get that same program.
compute-sanitizer needs a GPU, and is left out where it is not installed. GRIDLENS names the program where it is not in
build/.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
LESSONS = HERE.parents[1] / "assets/lessons"
GRIDLENS = os.environ.get("GRIDLENS", HERE.parents[1] / "build/gridlens")

# Every lesson whose mistake spoils the result or races, with the call that runs it. The others are right, if slow.
CALLS = {
    "launch-shape": "launch(out(5 * 2))",
    "edge-guard": "launch(out(257 * 257), in(257 * 257))",
    "flat-guard": "launch(out(257 * 257), in(257 * 257))",
    "grid-rounded-down": "launch(out(300 * 200), in(300 * 200))",
    "block-stride": "launch(out(320 * 208), in(320 * 208))",
    "unused-dimension": "launch(out(100 * 2), in(100 * 2), in(2), in(2))",
    "rows-and-columns": "launch(out(400 * 800 * 3), in(400 * 800 * 3), in(400 * 800 * 3))",
    "row-stride": "launch(out(257 * 257), in(257 * 257))",
    "channel-stride": "launch(out(300 * 200 * 3), in(300 * 200 * 3))",
    "plane-stride": "launch(out(48 * 64 * 3), in(48 * 64 * 3))",
    "pitch": "copy_rows_back(launch(), 3, 3)",
    "short-index": "launch(out(400 * 240), in(400 * 240))",
    "halo": "launch(out(96 * 64), in(96 * 64))",
    "in-place-blur": "launch(in(96 * 64), in(96 * 64))",
    "barrier": "launch(out(96 * 64), in(96 * 64))",
    "apron": "launch(out(96 * 64), in(96 * 64))",
    "histogram": "launch(out(4), in(96 * 64))",
    "shared-bins": "launch(out(4), in(96 * 64))",
    "dark-sky": "launch(out(300 * 200), in(300 * 200))",
    "mirror": "launch(out(6 * 4), in(6 * 4))",
}
# Without padding, memcheck misses an overrun that lands in the next allocation.
TOOLS = {"memcheck": ["--padding", "32"], "initcheck": [], "racecheck": [], "synccheck": []}


def build(program: Path, *flags: str) -> Path:
    lines, choices = [f'#include "{HERE}/lessons.cuh"'], []
    for number, (name, call) in enumerate(CALLS.items()):
        lines += [f"namespace lesson{number} {{", f'#include "{LESSONS / name}.cu"', f"void run() {{ {call}; }} }}"]
        choices += [f'if (!strcmp(*words, "{name}")) lesson{number}::run();']
    lines += ["int main(int, char **words) { while (*++words) {", *choices, '} puts("finished"); }']
    source = program.with_suffix(".cu")
    source.write_text("\n".join(lines))
    subprocess.run(
        ["nvcc", "-cudart", "shared", "-arch=sm_75", "-lineinfo", "-g", *flags, source, "-o", program], check=True
    )
    return program


def sanitizer_reports(program: Path, tool: str, *names: str) -> bool:
    options = ["--tool", tool, *TOOLS[tool], "--print-limit", "3", "--show-backtrace", "no"]
    done = subprocess.run(["compute-sanitizer", *options, program, *names], capture_output=True, text=True)
    said = done.stdout + done.stderr
    if re.search(r"Invalid __|Uninitialized |Race reported|Barrier error", said):
        return True
    if "finished" not in said or "SUMMARY: 0 " not in said:
        sys.exit(f"{tool} gave no answer for {' '.join(names)}:\n{said}")
    return False


def first_tool(program: Path, name: str) -> str:
    return next((tool for tool in TOOLS if sanitizer_reports(program, tool, name)), "nothing")


def gridlens_reports(program: Path, *names: str) -> str:
    """The first finding that is more than a note."""
    done = subprocess.run([GRIDLENS, "run", program, "--check", "--json", "--", *names], capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"gridlens gave no answer for {' '.join(names)}:\n{done.stderr}")
    report = json.loads(done.stdout)
    findings = [each for part in (*report["launches"], report) for each in part["findings"]]
    said = (
        f"{each['severity']} `{each['kind']}`, cause `{each['cause']}`"
        for each in findings
        if each["severity"] != "note"
    )
    return next(said, "nothing")


def main() -> None:
    has_peer = shutil.which("compute-sanitizer")
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(8) as pool:
        wrong, fixed = build(Path(folder, "wrong")), build(Path(folder, "fixed"), "-DFIXED")
        theirs = pool.map(partial(first_tool, wrong), CALLS) if has_peer else ["-"] * len(CALLS)
        print("| lesson | compute-sanitizer | gridlens |\n| --- | --- | --- |")
        for name, tool in zip(CALLS, theirs, strict=True):
            print(f"| `{name}` | {tool} | {gridlens_reports(wrong, name)} |", flush=True)
        alarms = [tool for tool in TOOLS if sanitizer_reports(fixed, tool, *CALLS)] if has_peer else ["-"]
        print(f"| all of them, fixed | {', '.join(alarms) or 'nothing'} | {gridlens_reports(fixed, *CALLS)} |")


if __name__ == "__main__":
    main()
