"""tools/tidy.py BUILD [FILE...]: runs clang-tidy on these files, or on all C in the project."""

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main() -> int:
    commands = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    # A file of kernels has a command for each instruction set. Only the last, the widest, is kept.
    last = {command["file"]: command for command in commands}
    for command in last.values():  # Clang refuses these options of GCC's.
        command["command"] = re.sub(r" -fsched\S+", "", command["command"])
    listing = ["git", "ls-files", "*.c"]
    files = sys.argv[2:] or subprocess.check_output(listing, text=True).splitlines()
    # These need another system's headers. `make test-windows` and `make test-macos` compile them.
    files = [file for file in files if not re.search("/(windows|darwin)/", file)]
    # A file without a command borrows its nearest neighbour's, which may lack the public header.
    include = f"--extra-arg-before=-I{Path('include').resolve()}"

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(last.values())))

        def check(file: str) -> bool:
            result = subprocess.run(
                ["clang-tidy", "--quiet", "-p", folder, include, file],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            print(re.sub(r"\d+ warnings? generated\.\n", "", result.stdout), end="", flush=True)
            return result.returncode == 0

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            passed = sum(pool.map(check, files))
    print(f"clang-tidy: {passed} of {len(files)} files are clean")
    return 0 if passed == len(files) else 1


if __name__ == "__main__":
    sys.exit(main())
