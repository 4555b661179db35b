"""The course: each lesson's mistake and fix, the links from findings, and a teacher's folder."""

import re
import shlex

import pytest
from conftest import ROOT
from frames import alike, render

FOLDER = ROOT / "assets/lessons"
# In teaching order, with the causes of the findings, or their kinds where they have none.
LESSONS = {
    "vector-add": [],
    "grid-2d": [],
    "warps": [],
    "grid-stride": [],
    "launch-shape": ["grid-too-small"],
    "edge-guard": ["missing-guard"],
    "flat-guard": ["missing-guard"],
    "grid-rounded-down": ["grid-too-small"],
    "block-stride": ["wrong-block-stride"],
    "unused-dimension": ["unused-dimension"],
    "rows-and-columns": ["swapped-extents"],
    "swapped-twice": ["swapped-extents"],
    "row-stride": ["wrong-row-stride"],
    "channel-stride": ["wrong-channel-stride"],
    "plane-stride": ["wrong-plane-stride"],
    "pitch": ["pitch-ignored", "unused-dimension"],
    "short-index": ["narrow-index"],
    "coalescing": ["swapped-axes"],
    "column-major": ["swapped-axes"],
    "halo": ["halo-overrun"],
    "in-place-blur": ["in-place-neighbours"],
    "shared-tile": [],
    "barrier": ["missing-barrier"],
    "apron": ["tile-not-filled"],
    "bank-conflicts": ["bank-conflict"],
    "histogram": ["missing-atomic"],
    "shared-bins": ["never-set"],
    "dark-sky": ["overflow"],
    "mirror": ["out-of-bounds"],
}

TEACHERS = """// Every second element
//
// The index is doubled.
//
// It no longer is.
//
// question: Why are there gaps?
// options: --buffer in:fill=ramp
#include "step.cuh"
__global__ void copy(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
#ifndef FIXED
    i *= STEP;
#endif
    if (i < n) out[i] = in[i];
}
void launch(float *out, const float *in) { int n = 24; copy<<<(n + 7) / 8, 8>>>(out, in, n); }
"""


def mistakes(report):
    findings = (f for f in report["findings"] if f["kind"] != "reshaped")
    return list(dict.fromkeys(f["kind"] if f["cause"] == "unknown" else f["cause"] for f in findings))


def outline(report):
    return report["launch"]["grid"], report["buffers"], [(f["cause"], f["line"]) for f in report["findings"]]


def listed(text):
    return re.findall(r"^ +(\S+) +\d+\. (.*)", text, re.MULTILINE)


@pytest.fixture
def week(tmp_path):
    folder = tmp_path / "week 1"
    folder.mkdir()
    (folder / "10-gaps.cu").write_bytes(b"\xef\xbb\xbf" + TEACHERS.replace("\n", "\r\n").encode())
    (folder / "2-bare.cu").write_text("__global__ void zero(int *out) { out[threadIdx.x] = 0; }")
    (folder / "step.cuh").write_text("#define STEP 2\n")
    (folder / ".#2-bare.cu").write_text("an editor's")
    return folder


def test_every_lesson_is_listed_tested_and_documented(gridlens):
    assert {path.stem for path in FOLDER.glob("*.cu")} == set(LESSONS)
    assert [name for name, _ in listed(gridlens("list").stdout)] == list(LESSONS)
    assert all(f"`{name}`" in (ROOT / "docs/lessons.md").read_text() for name in LESSONS)
    pictures = re.findall(r"!\[.*?\]\((.*?)\)", (ROOT / "docs/mistakes.md").read_text())
    assert all((ROOT / "docs" / picture).is_file() for picture in pictures)


@pytest.mark.parametrize("name", LESSONS)
def test_mistake_and_fix(check, gridlens, backend, monkeypatch, name):
    monkeypatch.setenv("GRIDLENS_NVCC", "/nonexistent")
    report = check("--lesson", name)
    assert mistakes(report) == LESSONS[name]
    assert "<<<" in report["launch"]["own_launch"] and not report["launch"]["assumptions"]
    if LESSONS[name]:
        assert not mistakes(check("--lesson", name, "--fixed", status=0))
    else:
        assert "has no mistake" in gridlens("check", "--lesson", name, "--fixed", status=2).stderr


@pytest.mark.parametrize("name", [name for name, found in LESSONS.items() if found])
def test_the_file_runs_as_a_users_does(check, name):
    path = FOLDER / f"{name}.cu"
    options = re.search(r"^// options:(.*(\n//  .*)*)", path.read_text(), re.MULTILINE)
    words = shlex.split(options[1].replace("//", "")) if options else []
    assert outline(check(path, *words)) == outline(check("--lesson", name))


def test_a_finding_links_to_a_lesson_that_shows_the_same(check, gridlens):
    for name in LESSONS:
        for finding in check("--lesson", name)["findings"]:
            if finding["cause"] != "unknown":
                assert finding["cause"] in LESSONS[finding["lesson"]]
    assert "    see: gridlens --lesson edge-guard\n" in gridlens("check", "--guard=off", status=1).stdout


def test_a_folder_is_a_course(check, gridlens, week):
    assert listed(gridlens("list", week).stdout) == [("2-bare", "2-bare"), ("10-gaps", "Every second element")]
    report = check(week, "--lesson=10-gaps", status=1)
    assert (report["launch"]["grid"], report["launch"]["block"]) == ([3, 1, 1], [8, 1, 1])
    assert report["findings"][0]["kind"] == "unwritten" and report["findings"][0]["file"] == str(week / "10-gaps.cu")
    assert not check(week, "--lesson=10-gaps", "--fixed", status=0)["findings"]
    assert mistakes(check(week, "--lesson=halo")) == LESSONS["halo"]


def test_a_folder_opens_on_its_menu_and_an_answer_waits_for_its_key(gridlens, tmp_path, week):
    def draw(*words):
        return render(gridlens, tmp_path, week, *words, window="900x600", panel=True)

    assert alike(draw(), draw("--lesson=2-bare", "--keys=L"))
    asked = draw("--keys=Down Return")
    assert alike(asked, draw("--lesson=10-gaps"))
    assert not alike(asked, draw("--keys=Down Return Return"))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("check 'week 1'", "--lesson"),
        ("check 'week 1' --lesson 10-gap", "Did you mean '10-gaps'?"),
        ("check 'week 1' --lesson bad", "week 1/bad.cu:3: there is no option"),
        ("check 'week 1' --lesson wide", "UTF-16"),
        ("list .", "no .cu files"),
        ("list missing", "missing"),
        ("render . . -o a.png", "both folders"),
    ],
)
def test_refusals(gridlens, week, command, words):
    (week / "bad.cu").write_text("// Title\n//\n// options: --sise 3x3\n")
    (week / "wide.cu").write_text(TEACHERS, encoding="utf-16")
    assert words in gridlens(*shlex.split(command), status=2).stderr


def test_the_manuals_example_is_a_lesson(check, tmp_path):
    (tmp_path / "example.cu").write_text(
        re.search(r"```cuda\n(.*?)```", (ROOT / "docs/lessons.md").read_text(), re.DOTALL)[1]
    )
    assert mistakes(check(".", "--lesson=example")) == ["grid-too-small"]
    assert not mistakes(check(".", "--lesson=example", "--fixed"))
