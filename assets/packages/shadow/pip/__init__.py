"""First on a builder's PYTHONPATH, so that `python -m pip install` and a virtualenv's own pip reach the stand-in too."""

import importlib
import os
import sys

_here = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
if "install" in sys.argv[1:3] and (sys.argv[0] == "-m" or os.path.basename(sys.argv[0]).startswith("pip")):
    _stand_in = os.path.join(os.environ["SPECPROOF_INSTALLS"], "bin", "pip")
    os.execv(_stand_in, [_stand_in, *sys.argv[1:]])

sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _here]
del sys.modules["pip"]
importlib.import_module("pip")
