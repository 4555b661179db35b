#!/usr/bin/python3
"""Times each feature at a small size and at ten times the work: tests/bench/features.py [WORD]...

Only the features whose names hold a WORD are timed. Commands are in core-seconds from start to exit, with nvcc, and
the viewer's answers in core-milliseconds. All run on the CPU back end, once. The script needs Numba in the python3 on
PATH. GRIDLENS and GRIDLENS_MEASURE name the programs where they are not in build/.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from run import GRIDLENS, HERE, MEASURE, row, table

PICTURES, SQUARES = ("600x376", "1900x1190"), ("512x512", "1600x1600")
MATRICES, CUBES = ("256x256", "544x544"), ("64x64x64", "136x136x136")
COLUMNS = ["check", "render", "sweep", "run", "follow", "key"]


class Feature(NamedTuple):
    name: str
    words: str  # paths are from tests/, and {w} and {h} are the sides
    sizes: tuple[str, str] = PICTURES
    commands: tuple[str, ...] = ("check", "render", "sweep", "viewer")


TRANSPOSE, STENCIL = "verdicts/transpose.cu", "bench/launches.cu --check -- stencil 10 {w} {h}"
FEATURES = [
    Feature("inference", "verdicts/matmul.cu", MATRICES),
    Feature("unset values", "--lesson apron", commands=("check", "render", "sweep")),
    Feature("races", f"{TRANSPOSE} -DNOSYNC", commands=("check", "render", "sweep")),
    Feature("bank conflicts", "verdicts/bank-conflicts.cu", SQUARES, ("check", "render", "sweep")),
    Feature("conditions on size", "cases/copy-no-guard.cu", commands=("check", "render")),
    Feature("source pane and tile", TRANSPOSE, commands=("render", "viewer")),
    Feature("`--patch`", f"{TRANSPOSE} -DNOSYNC --patch", commands=("check",)),
    Feature("`--expect FILE.cu`", f"{TRANSPOSE} --expect {TRANSPOSE}", commands=("check",)),
    Feature("`--probe`", f"{TRANSPOSE} --probe 99,99", commands=("check",)),
    Feature("textures", "verdicts/texture-kernel.cu"),
    Feature("volumes", "bench/volume.cu", CUBES),
    Feature("nv12", "verdicts/nv12.cu"),
    Feature("a program", STENCIL, commands=("run",)),
    Feature("a built program", STENCIL, commands=("built",)),
    Feature("a script", "verdicts/edge-numba.py --check", SQUARES, ("script",)),
]


def spend(*words: str | Path) -> tuple[str, str]:
    """The core-seconds, and what was printed."""
    before = os.times()
    environment = os.environ | {"GRIDLENS_CLOCK": "processor"}
    done = subprocess.run(words, capture_output=True, text=True, env=environment, cwd=HERE.parent)
    after = os.times()
    if done.returncode not in (0, 1):
        sys.exit(f"{shlex.join(map(str, words))} failed:\n{done.stderr}")
    seconds = after.children_user + after.children_system - before.children_user - before.children_system
    return f"{seconds:.1f}", done.stdout


def program_for(command: str, source: str, width: str, scratch: Path) -> Path:
    made = scratch / ("script.py" if command == "script" else "program")
    if command == "script":
        made.write_text((HERE.parent / source).read_text().replace("SIDE = 257", f"SIDE = {width} + 1"))
    elif command == "built":
        spend("nvcc", "-cudart=shared", "-lineinfo", source, "-o", made)
    return Path(source) if command == "run" else made


def time_at(feature: Feature, size: str, scratch: Path) -> dict[str, str]:
    width, height = size.split("x")[:2]
    words = feature.words.format(w=width, h=height).split()
    alone = [*words, "--backend=cpu", f"--size={size}"]
    cells = {}
    for command in feature.commands:
        if command == "viewer":
            answers = spend(Path(MEASURE).resolve(), "follow,key", *alone)[1].splitlines()
            cells |= {name: f"{float(seconds) * 1e3:,.0f}" for name, seconds in map(str.split, answers)}
        elif command in COLUMNS[:3]:
            output = ["-o", str(scratch / "frame.png")] if command == "render" else []
            cells[command] = spend(Path(GRIDLENS).resolve(), command, *alone, *output)[0]
        else:
            program = program_for(command, words[0], width, scratch)
            cells["run"] = spend(Path(GRIDLENS).resolve(), "run", program, "--backend=cpu", *words[1:])[0]
    return cells


def main() -> None:
    table("Small / ten times the work", "feature", "small size", *(f"`{column}`" for column in COLUMNS))
    for feature in FEATURES:
        if any(word in feature.name for word in sys.argv[1:] or [""]):
            with tempfile.TemporaryDirectory() as scratch:
                small, large = (time_at(feature, size, Path(scratch)) for size in feature.sizes)
            row(feature.name, feature.sizes[0], *(f"{small[c]} / {large[c]}" if c in small else "" for c in COLUMNS))


if __name__ == "__main__":
    main()
