"""The tenon command of a wheel: it hands the process over to the C program in the package."""

import os
import signal
import subprocess
import sys
from typing import NoReturn


def main() -> NoReturn:
    package = os.path.dirname(__file__)
    if sys.platform == "win32":
        # There execv would return to the shell at once. The program gets Ctrl+C as well.
        signal.signal(signal.SIGINT, lambda *_: None)
        # Where delvewheel puts the optional libraries.
        bundled = os.path.join(os.path.dirname(package), "libtenon.libs")
        os.environ["PATH"] = os.pathsep.join([bundled, os.environ.get("PATH", "")])
        sys.exit(subprocess.call([os.path.join(package, "tenon.exe"), *sys.argv[1:]]))
    # Python ignores these signals, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(os.path.join(package, "bin", "tenon"), ["tenon", *sys.argv[1:]])


if __name__ == "__main__":
    main()
