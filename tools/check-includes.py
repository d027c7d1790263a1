"""Checks that includes run only the way docs/architecture.md says, and that the operating
system's headers stay in src/os, and in one file each of the command and the extension."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The other folders of src/ that each part may include. Files directly in src/ join the parts.
ALLOWED = {
    "src/scalar": {"core"},
    "src/os": set(),
    "src/core": {"os", "scalar"},
    "src/plan": {"core", "scalar"},
    "src/compile": {"core", "scalar", "plan"},
    "src/ops": {"core", "scalar", "plan"},
    "src/cpu": {"os", "core", "scalar", "plan"},
    "src/gpu": {"os", "core", "scalar", "plan"},
    "src/io": {"os", "core", "scalar"},
    "python": set(),
    "cli": set(),
    "bench": set(),
    "examples": set(),
}
SOURCES = {".c", ".h", ".inc", ".def", ".cl", ".cpp"}
FOLDERS = {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}

# What the library may include from outside: standard C, the compiler's own, and its dependencies.
PORTABLE = (
    "assert|complex|ctype|errno|fenv|float|inttypes|limits|math|setjmp|string"
    "|std(align|arg|atomic|bool|def|int|io|lib)"
    "|arm_neon|cpuid|[ei]mmintrin"
    "|jansson|sleef|unzip|zip|zlib"
)
# For the library and each client: where its system calls are, and its further headers.
SYSTEM = {
    "src": ("src/os", PORTABLE),
    "cli": ("cli/os.c", PORTABLE),
    "python/src": ("python/src/base/os.c", PORTABLE + "|Python|structmember"),
}
# Calls that glibc's standard headers offer, and other systems lack or define differently.
UNPORTABLE = (
    "aligned_alloc|v?asprintf|fileno|fseeko|ftello|getline|memmem|mempcpy|memrchr|posix_memalign"
    "|qsort_r|secure_getenv|stpcpy|strn?casecmp|strchrnul|strn?dup|strerror_r|strsep|strtok_r"
)


def system_faults(path: Path, home: str, portable: str) -> list[str]:
    """What a file takes from the operating system, as only `home` may."""
    text = path.read_text()
    headers = re.findall(r"^\s*#\s*include\s*<(.+?)\.h>", text, re.M)
    found = [f"<{name}.h>" for name in headers if not re.fullmatch(portable, name)]
    found += re.findall(r'^\s*#\s*include\s*"(os/\w+/.+?)"', text, re.M)
    found += re.findall(rf"\b(pthread_\w+|{UNPORTABLE})\(", text)
    # See thread_local.h and sanitizer.h in src/os, and for __printf__ cmake/systems/Windows.cmake.
    found += re.findall(r"\b_Thread_local\b|\bformat\(printf\b|\(\(weak\)\)", text)
    return [f"{path.relative_to(ROOT)} uses {name}, which only {home} may" for name in found]


def is_in_extension(part: str, name: str) -> bool:
    return part == "python" and ".." not in name and (ROOT / "python/src" / name).is_file()


def main() -> int:
    faults = [f"src/{name} has no rule" for name in FOLDERS if f"src/{name}" not in ALLOWED]
    for part, allowed in ALLOWED.items():
        own = {part.removeprefix("src/")}
        for path in sorted((ROOT / part).rglob("*")):
            if path.suffix not in SOURCES:
                continue
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.M):
                folder = re.sub(r"^(\.\./)*(src/)?", "", name).split("/")[0]
                # The extension has a compile/ of its own.
                if folder in FOLDERS - allowed - own and not is_in_extension(part, name):
                    faults.append(f"{path.relative_to(ROOT)} may not include {name}")
    for part, (home, portable) in SYSTEM.items():
        for path in sorted((ROOT / part).rglob("*")):
            if path.suffix in SOURCES and not path.is_relative_to(ROOT / home):
                faults += system_faults(path, home, portable)
    print("\n".join(faults) or "Includes run one way")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
