"""Ends a Python that a package manager starts in order to build a package, before any of the package's code runs."""

import os
import sys

_arguments = getattr(sys, "orig_argv", getattr(sys, "argv", []))
_builds = any("_in_process" in word or "as backend" in word or word.endswith("setup.py") for word in _arguments)
# uv asks an interpreter about itself in isolated mode, and builds in any other.
if _builds or ("UV_PYTHON" in os.environ and __name__ == "no_builds" and not sys.flags.isolated):
    sys.stderr.write("This package would have to be built to learn its dependencies. Choose one that has a wheel.\n")
    sys.stderr.flush()
    os._exit(1)
