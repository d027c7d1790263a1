"""tenon_scoped.h covers tenon.h, and compiles without a warning in both languages."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
DEPTH = 40
PROGRAM = f"""#include <tenon_scoped.h>
tn_array *deep(tn_scope *outer, tn_scope *inner, const tn_array *x);
tn_array *deep(tn_scope *outer, tn_scope *inner, const tn_array *x) {{
    tn_release(tn_exp(x));
    TN_USING(outer);
    {{
        TN_USING(inner);
        {{ TN_USING(inner); }}
        x = tn_sum(tn_concat(TN_ARRAYS(x, tn_exp(x)), 0), TN_AXES(0, 1), TN_FLOAT32, false);
    }}
    return tn_retain({"tn_add(x, " * DEPTH}tn_scalar(1){")" * DEPTH});
}}
"""


def test_every_function_that_returns_a_new_reference_has_its_macro():
    declared = re.findall(
        r"^TN_\w+\s+tn_array \*\s*(\w+)\(", (INCLUDE / "tenon.h").read_text(), re.M
    )
    text = re.sub(r"\s*\\\n\s*", " ", (INCLUDE / "tenon_scoped.h").read_text())
    macros = re.findall(r"#define (\w+)\(\.\.\.\) TN_DETAIL_HOLD\(\(\1\)\(__VA_ARGS__\)\)", text)
    assert macros == sorted(set(declared) - {"tn_retain", "tn_defer"})


@pytest.mark.parametrize("language", ["-xc -std=c11", "-xc++ -std=c++11"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_markers_and_calls_nest_without_a_warning(compiler, language):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} was not found")
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", f"-I{INCLUDE}"]
    command = [compiler, *language.split(), *flags, "-fsyntax-only", "-"]
    subprocess.run(command, input=PROGRAM, text=True, check=True)
