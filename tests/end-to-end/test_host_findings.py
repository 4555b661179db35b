"""Each mistake in tests/programs/host-mistakes.cu: its finding, its line, and what CUDA's calls then return."""

import json

import pytest
from conftest import ROOT

SOURCE = ROOT / "tests/programs/host-mistakes.cu"

# The program prints the call's status, then cudaDeviceSynchronize's, then a later cudaMalloc's; or crashes first.
MISTAKES = [
    ("host-pointer", "host-pointer", "host's own memory", "0 700 700"),
    ("null-pointer", "host-pointer", "null", "0 700 700"),
    ("symbol-as-pointer", "host-pointer", "cudaGetSymbolAddress", "0 700 700"),
    ("in-struct", "host-pointer", "within `span`", "0 700 700"),
    ("shallow-copy", "host-pointer", "in device memory", "0 700 700"),
    ("free-host-array", "host-pointer", "free for malloc", "1 0 0"),
    ("read-on-host", "device-pointer", "cudaMemcpy", None),
    ("plain-free", "device-pointer", "cudaFree", None),
    ("malloc-into-device", "device-pointer", "host variable", "1 0 0"),
    ("freed-launch", "freed-pointer", "was freed on line", "0 0 0"),
    ("freed-copy", "freed-pointer", "source", "1 0 0"),
    ("freed-twice", "freed-pointer", "cudaFree", "1 0 0"),
    ("freed-managed", "freed-pointer", "crashes", None),
    ("long-copy", "bad-copy", "800 bytes", "1 0 0"),
    ("long-set", "bad-copy", "396", "1 0 0"),
    ("long-symbol", "bad-copy", "`table` has 400", "1 0 0"),
    ("no-symbol", "bad-copy", "no symbol", "13 0 0"),
    ("direction", "bad-copy", "say cudaMemcpyDeviceToHost", "1 0 0"),
    ("null-host", "bad-copy", "null", "1 0 0"),
    ("narrow-pitch", "bad-copy", "pitch", "12 0 0"),
    ("flat-copy", "bad-copy", "pitch-ignored", "0 0 0"),
    ("elements-for-bytes", "small-allocation", "sizeof(*out)", "0 0 0"),
    ("too-few", "small-allocation", "800 bytes", "0 0 0"),
    ("big-block", "rejected-launch", "2000", "0 0 0"),
    ("empty-grid", "rejected-launch", "gridDim.x is 0", "0 0 0"),
    ("null-on-host", "crash", "signal 11", None),
    ("abort", "crash", "signal 6", None),
]


def run(gridlens, name, status):
    done = gridlens("run", SOURCE, "--check", "--json", "--", name, status=status)
    return json.loads(done.stdout), done.stderr.strip()


@pytest.mark.parametrize(("name", "kind", "words", "statuses"), MISTAKES, ids=[row[0] for row in MISTAKES])
def test_a_mistake_is_found_on_its_line(gridlens, backend, name, kind, words, statuses):
    report, printed = run(gridlens, name, 1)
    (finding,) = report["findings"]
    assert (finding["kind"], finding["severity"]) == (kind, "error")
    assert SOURCE.read_text().splitlines()[finding["line"] - 1].endswith(f"// {name}")
    assert words in json.dumps(finding)
    assert report["launches"][0]["findings"] == []
    assert report["program"]["ending"] == ("exited" if statuses else "crashed")
    assert not statuses or printed == statuses


def test_a_host_pointer_that_is_never_followed_is_no_mistake(gridlens, backend):
    assert run(gridlens, "unused-host-pointer", 0)[0]["findings"] == []


def test_a_host_finding_is_allowed_for_one_buffer(gridlens):
    for allowed, status in [("bad-copy:table", 0), ("bad-copy:out", 1)]:
        gridlens("run", SOURCE, "--check", "--allow", allowed, "--", "long-symbol", status=status)


def test_a_rejection_that_the_program_asks_about_is_a_note(gridlens):
    report, printed = run(gridlens, "asked", 0)
    assert ([finding["severity"] for finding in report["findings"]], printed) == (["note"], "9 0 0")


def test_old_values_are_an_error_only_where_a_launch_was_meant_to_replace_them(gridlens, backend):
    source = SOURCE.with_name("partial.cu")
    lines = enumerate(source.read_text().splitlines(), 1)
    wanted = [(number, line.split("; // ")[1]) for number, line in lines if "; // " in line]
    report = json.loads(gridlens("run", source, "--check", "--json", "--no-trials", status=1).stdout)
    placed = [(finding["line"], finding) for finding in report["findings"]]
    placed += [(launch["made_at"]["line"], finding) for launch in report["launches"] for finding in launch["findings"]]
    assert sorted((line, f"{f['severity']} {f['kind']}") for line, f in placed if f["kind"] != "idle") == wanted


def test_a_failed_assert_fails_every_later_call(gridlens, backend):
    assert run(gridlens, "kernel-assert", 1)[1] == "0 710 710"


def test_only_touches_that_come_too_early_are_blamed(gridlens, backend):
    source = SOURCE.with_name("waits.cu")
    lines = list(enumerate(source.read_text().splitlines(), 1))
    done = gridlens("run", source, "--check", "--json", status=1)
    found = json.loads(done.stdout)["findings"]
    assert [(f["kind"], f["times"]) for f in found] == [("missing-sync", 1)] * len(found)
    assert sorted(f["line"] for f in found) == [number for number, line in lines if line.endswith("// early")]
    (queued,) = (number for number, line in lines if line.endswith("// queued"))
    assert found[0]["other_line"] == queued and f"on line {queued}" in found[0]["message"]
    assert done.stderr.split() == ["14", "1003", "773", str(2 * 32768 + 1 + 2 * 32736 + 1), "200", "8194", "8193", "1"]


def test_launches_are_held_to_the_heaps_and_permissions_of_nvtx(gridlens, backend):
    source = SOURCE.with_name("heaps.cu")
    lines = enumerate(source.read_text().splitlines(), 1)
    wanted = {number: line.split("// ")[1] for number, line in lines if "; // " in line}
    done = gridlens("run", source, "--check", "--json", status=(1, 2))
    if "nvToolsExtMem.h: No such file" in done.stderr:
        pytest.skip("this toolkit has no NVTX memory calls")
    found = {finding["line"]: finding["summary"] for finding in json.loads(done.stdout)["findings"]}
    assert found.keys() == wanted.keys() and all(wanted[line] in found[line] for line in found)


NEVER_SET = [("uninitialised", "error", "never-set")]
UNSET = [
    ("never-uploaded", NEVER_SET, "any of `in`"),
    ("elements-cleared", NEVER_SET, "that part of `in`"),
    ("through-a-copy", NEVER_SET, "that part of `in`"),
    ("late", NEVER_SET, "any of `in`"),
    (
        "left-by-launch",
        [("unwritten", "error", "grid-too-small"), ("uninitialised", "error", "unknown")],
        "elements that scale, launched on line",
    ),
    ("one-block", [("unwritten", "error", "grid-too-small"), ("uninitialised", "error", "unknown")], "elements that"),
    ("roomy-scratch", [("uninitialised", "error", "unknown")], "elements that unguarded"),
    ("roomy-total", [("unwritten", "warning", "unknown")], "6,900 elements"),
    ("wrong-buffer", [("unwritten", "error", "never-set")], "any of these 28,000 bytes"),
    ("half-uploaded", [("unwritten", "warning", "never-set")], "14,000 of these"),
    ("short-again", [("unwritten", "error", "grid-too-small")], "an earlier launch put there"),
    ("right", [], ""),
]


@pytest.mark.parametrize(("name", "wanted", "words"), UNSET, ids=[row[0] for row in UNSET])
def test_unset_memory_is_traced_to_where_it_came_from(gridlens, backend, name, wanted, words):
    done = gridlens("run", SOURCE.with_name("unset.cu"), "--check", "--json", "--", name, status=(0, 1))
    report = json.loads(done.stdout)
    found = [f for part in (report, *report["launches"]) for f in part["findings"] if f["severity"] != "note"]
    assert [(f["kind"], f["severity"], f["cause"]) for f in found] == wanted
    assert words in json.dumps(found)


@pytest.mark.parametrize(("block", "rejected"), [("32,32", True), ("32,12", False)])
def test_check_too_rejects_a_block_that_needs_too_many_registers(gridlens, block, rejected):
    words = ("--format", "f32", "--size", "64x64", "--block", block, "--json")
    done = gridlens("check", ROOT / "tests/verdicts/many-registers.cu", *words, status=int(rejected))
    found = [(f["kind"], f["severity"]) for f in json.loads(done.stdout)["findings"]]
    assert found == [("rejected-launch", "error")] * rejected
