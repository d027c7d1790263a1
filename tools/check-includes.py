"""Checks that includes run only the way docs/architecture.md says."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The other folders of src/ that each part may include. Files directly in src/ join the parts.
ALLOWED = {
    "src/scalar": {"core"},
    "src/core": {"scalar"},
    "src/plan": {"core", "scalar"},
    "src/ops": {"core", "scalar", "plan"},
    "src/cpu": {"core", "scalar", "plan"},
    "src/gpu": {"core", "scalar", "plan"},
    "src/io": {"core", "scalar"},
    "python": set(),
    "cli": set(),
    "bench": set(),
    "examples": set(),
}
FOLDERS = {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}


def main() -> int:
    faults = [f"src/{name} has no rule" for name in FOLDERS if f"src/{name}" not in ALLOWED]
    for part, allowed in ALLOWED.items():
        own = {part.removeprefix("src/")}
        for path in sorted((ROOT / part).rglob("*")):
            if path.suffix not in {".c", ".h", ".inc", ".def", ".cpp"}:
                continue
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
                folder = re.sub(r"^(\.\./)*(src/)?", "", name).split("/")[0]
                if folder in FOLDERS - allowed - own:
                    faults.append(f"{path.relative_to(ROOT)} may not include {name}")
    print("\n".join(faults) or "Includes run one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
