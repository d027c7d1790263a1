"""Another library's streams and Tenon's are ordered by events, on the stand-in driver."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import tenon as tn

GPU_TESTS = Path(tn.__file__).parents[2] / "tests" / "gpu"
STANDIN = GPU_TESTS / "standin" / "libcuda.so.1"


@pytest.mark.skipif(not STANDIN.exists(), reason="the stand-in driver has not been built")
def test_a_call_runs_between_the_lenders_earlier_and_later_work():
    environment = os.environ | {
        "TENON_LIBRARIES": f"cuda={STANDIN},nvrtc={STANDIN},cublas=,opencl=",
        "TENON_KERNEL_CACHE": str(GPU_TESTS / "kernels"),
        "STANDIN_DEVICES": "2",
    }
    command = [sys.executable, Path(__file__).with_name("lender.py"), STANDIN]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert (result.stdout, result.stderr, result.returncode) == ("ordered\n", "", 0)
