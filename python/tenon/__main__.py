"""The tenon command of a wheel: it hands the process over to the C program in the package."""

import os
import signal
import sys
from typing import NoReturn


def main() -> NoReturn:
    # Python ignores these signals, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "bin", "tenon"), ["tenon", *sys.argv[1:]])


if __name__ == "__main__":
    main()
