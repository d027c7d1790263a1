"""The extension's folders are layers, which include only downwards."""

import re
from pathlib import Path

import pytest

SOURCES = Path(__file__).parents[2] / "python" / "src"
# The generated calls.h declares what the layers after it define.
LAYERS = ["base", "arguments", "import", "calls.h", "functions", "types", "compile"]


@pytest.mark.skipif(not SOURCES.is_dir(), reason="the sources are not here")
def test_no_layer_includes_a_later_one():
    for path in SOURCES.glob("*/*.[ch]"):
        allowed = ["tenon.h", "shared", *LAYERS[: LAYERS.index(path.parent.name) + 1]]
        included = re.findall(r'#include "([^/"]+)', path.read_text("utf-8"))
        assert set(included) <= set(allowed), path
