"""Choosing a back end, also on machines whose GPU or driver is missing or unfit."""

import json
import os
import subprocess

import pytest
from conftest import PROGRAM

OLD_DRIVER = "int cuDriverGetVersion(int *version) { *version = 10020; return 0; }"
SPIN = """
__global__ void spin(float *out, int w, int h, int turns) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float v = x;
    for (int i = 0; i < turns; i++) v = v * 0.5f + y;
    if (x < w && y < h) out[y * w + x] = v;
}
"""
TOO_NEW = """
__global__ void largest(float *out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float v;
    asm("max.f32 %0, %1, %2, 3.0;" : "=f"(v) : "f"((float)x), "f"((float)y));
    if (x < w && y < h) out[y * w + x] = v;
}
"""


def check(environment, *words):
    call = [PROGRAM, "check", "--size=8x8", "--json", *words]
    return subprocess.run(call, capture_output=True, text=True, env=os.environ | environment, timeout=120)


@pytest.fixture(params=["no device", "old driver"])
def unfit_machine(request, tmp_path):
    """Its environment, and what the refusal may say."""
    if request.param == "no device":
        return {"CUDA_VISIBLE_DEVICES": ""}, ("no NVIDIA driver", "CUDA sees no device")
    library = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(library, input=OLD_DRIVER, text=True, check=True)
    return {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"}, ("update the driver",)


def test_the_gpu_is_refused_with_the_reason_and_auto_uses_the_cpu(unfit_machine, tmp_path, backend):
    environment, reasons = unfit_machine
    refused = check(environment, "--backend=gpu")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert any(reason in refused.stderr for reason in reasons) and "--backend cpu" in refused.stderr
    small = json.loads(check(environment).stdout)
    assert (small["backend"], small["fallback"]) == ("cpu", None)
    saved = json.loads(check(environment, f"--save=out={tmp_path}/out.npy").stdout)
    assert saved["backend"] == "cpu"
    assert "update the driver" in saved["fallback"] if "LD_LIBRARY_PATH" in environment else not saved["fallback"]


def test_auto_keeps_small_work_on_the_cpu_and_saves_the_gpus_values(tmp_path, backend):
    assert json.loads(check({}).stdout)["backend"] == "cpu"
    if backend == "gpu":
        assert json.loads(check({}, f"--save=out={tmp_path}/out.npy").stdout)["backend"] == "gpu"


def test_auto_gives_the_same_report_wherever_the_work_ends(tmp_path, backend):
    (tmp_path / "k.cu").write_text(SPIN)
    turns = 400000 if backend == "gpu" else 100
    launch = [tmp_path / "k.cu", "--size=1024x1024", "--format=f32", f"--args=out,w,h,{turns}", "--no-trials"]
    auto, chosen = (json.loads(check({}, *launch, f"--backend={name}").stdout) for name in ("auto", backend))
    assert backend == "cpu" or auto["backend"] == "gpu"
    assert [auto[key] for key in ("findings", "memory")] == [chosen[key] for key in ("findings", "memory")]


def test_a_kernel_that_the_gpu_cannot_hold_falls_back_and_says_why(tmp_path, backend):
    (tmp_path / "k.cu").write_text(TOO_NEW)
    launch = [tmp_path / "k.cu", "--arch=sm_100", "--format=f32", f"--save=out={tmp_path}/out.npy"]
    report = json.loads(check({}, *launch).stdout)
    assert report["findings"] == []
    if backend == "gpu" and check({}, *launch, "--backend=gpu").returncode == 2:
        assert report["backend"] == "cpu" and "needs compute capability 10.0" in report["fallback"]
