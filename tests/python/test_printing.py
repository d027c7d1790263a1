"""The print options, and tn_print."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tenon as tn

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(tn.__file__).resolve().parents[2] / "lib"
DEFAULTS = {"precision": -1, "threshold": 1000}


def test_options_last_as_long_as_the_block():
    x = tn.arange(8) / 3
    with pytest.raises(KeyError), tn.printoptions(precision=2, threshold=7) as options:
        assert options == tn.get_printoptions() == {"precision": 2, "threshold": 7}
        assert str(x) == "[ 0.0, 0.33, 0.67, ..., 1.67,  2.0, 2.33]"
        assert "shape=(8,)" in repr(x)
        raise KeyError
    assert tn.get_printoptions() == DEFAULTS
    assert str(x[1]) == "0.3333333333333333"
    assert not any(name.startswith("print") for name in tn.configure())


@pytest.mark.parametrize("threshold", [np.inf, sys.maxsize, 5000])
def test_a_high_threshold_shows_everything(threshold):
    x = tn.arange(5000).reshape(10, 10, 50)
    with tn.printoptions(threshold=threshold):
        assert eval(str(x)) == x.tolist()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_the_digits_are_numpys(dtype):
    rng = np.random.default_rng(0)
    values = (rng.uniform(2, 9, 300) * 10.0 ** rng.integers(-4, 4, 300)).astype(dtype)
    for value, precision in zip(values, rng.integers(1, 12, 300), strict=True):
        with tn.printoptions(precision):
            text = str(tn.asarray(value))
        assert float(text) == float(np.format_float_positional(value, precision))


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ({"precision": -2}, ValueError),
        ({"precision": 1.5}, TypeError),
        ({"precision": 3, "threshold": -1}, ValueError),
        ({"precision": 3, "threshold": np.nan}, TypeError),
    ],
)
def test_a_bad_option_changes_nothing(options, kind):
    with pytest.raises(kind, match=[*options][-1]):
        tn.set_printoptions(**options)
    assert tn.get_printoptions() == DEFAULTS


@pytest.mark.skipif(sys.platform == "win32", reason="it needs cc and run paths")
@pytest.mark.skipif(not any(LIBRARY.glob("libtenon.*")), reason="needs a build folder's package")
def test_tn_print_writes_a_line_as_the_environment_says(tmp_path):
    program = """#include <stdio.h>
#include <tenon.h>
int main(void) {
    tn_array *x = tn_full(TN_DIMS(2000), tn_scalar(2.0 / 3), TN_FLOAT64, tn_cpu());
    printf("x = ");
    return tn_print(x) || tn_print(NULL) != TN_ERROR_VALUE;
}"""
    links = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-ltenon"]
    command = ["cc", f"-I{ROOT / 'include'}", "-xc", "-", *links]
    subprocess.run(command, input=program, text=True, cwd=tmp_path, check=True)

    def output(**variables):
        return subprocess.check_output([tmp_path / "a.out"], env=os.environ | variables, text=True)

    assert output(TENON_PRINT_PRECISION="1") == "x = [0.7, 0.7, 0.7, ..., 0.7, 0.7, 0.7]\n"
    whole = output(TENON_PRINT_THRESHOLD="2000")
    assert whole.endswith("]\n") and eval(whole[4:]) == [2 / 3] * 2000
