"""The manual's snippets run, its links lead somewhere, and its figures match their data."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LIBRARY = ROOT / "build" / "lib"
# A C snippet without a main is the body of one.
FRAME = """#include <assert.h>
#include <stdio.h>
#include <tenon.h>
int main(void) {
%s
return tn_error_code();
}
"""


def snippets(language):
    fence = re.compile(rf"^```{language}\n(.*?)^```$", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(code, id=f"{page.name}-{number}" + "-torch" * ("import torch" in code))
        for page in PAGES
        for number, code in enumerate(fence.findall(page.read_text(encoding="utf-8")))
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs cc and run paths")
@pytest.mark.parametrize("code", snippets("c"))
def test_a_c_snippet_compiles_and_runs(code, tmp_path):
    (tmp_path / "snippet.c").write_text(code if "int main(" in code else FRAME % code)
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}"]
    links = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-ltenon"]
    subprocess.run(["cc", *flags, "snippet.c", *links], cwd=tmp_path, check=True)
    subprocess.run(["./a.out"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("code", snippets("python"))
def test_a_python_snippet_runs(code, tmp_path):
    if "import torch" in code:
        pytest.importorskip("torch")
    search = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
    environment = {**os.environ, "PYTHONPATH": search}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_published_figures_are_what_the_recorded_times_give(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    from compare import report, results

    recorded = results.Results.load(ROOT / "docs" / "performance.json")
    made = dict(report.files(ROOT, recorded))
    assert [path for path in made if path.read_text(encoding="utf-8") != made[path]] == []
    assert set((ROOT / "docs" / "plots").iterdir()) <= set(made)
