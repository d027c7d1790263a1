"""Checks that the installed wheel was built with the optional libraries, which a build may miss
without failing."""

import re
import subprocess
import sys

listing = subprocess.check_output([sys.executable, "-m", "tenon", "devices"], encoding="utf-8")
print(listing)
wanted = ["minizip", "Jansson"] + ([] if sys.platform == "win32" else ["SLEEF"])
missing = [name for name in wanted if not re.search(rf"^{name} +found", listing, re.MULTILINE)]
if missing:
    sys.exit(f"The wheel lacks {', '.join(missing)}")
