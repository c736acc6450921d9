"""What the Python reporters share: their input, their output, and imports that lead to the copy."""

import json
import os
import sys
import time

HERE = os.path.dirname(os.path.abspath(__file__))


def read(name):
    with open(os.path.join(HERE, name), encoding="utf-8") as source:
        return json.load(source)


CHOICE = read("choice.json")
ONLY = CHOICE["files"]
NAMES = None if CHOICE["names"] is None else set(map(tuple, CHOICE["names"]))
TEST_SECONDS = CHOICE["testSeconds"]
STOPS_AT_FAILURE = CHOICE["stopsAtFailure"]
PLACES = read("places.json")


def now(clock=time.time):
    """The default keeps the real clock, where tests freeze the module's."""
    return clock() * 1000


def record(**fields):
    # Not through open(), which tests often replace.
    descriptor = os.open(os.path.join(HERE, "records.jsonl"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    os.write(descriptor, (json.dumps(fields) + "\n").encode())
    os.close(descriptor)


def forget(variable, separator, ours):
    rest = [entry for entry in os.environ.pop(variable, "").split(separator) if entry not in (ours, "")]
    if rest:
        os.environ[variable] = separator.join(rest)


def is_within(path, folder):
    return (path + os.sep).startswith(folder + os.sep)


def in_copy(path):
    """The copy's counterpart of a path in the user's checkout. An interpreter that is kept there stays."""
    real = os.path.realpath(path)
    kept = [PLACES["folder"], HERE, os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)]
    root = PLACES["root"]
    if not is_within(real, root) or any(is_within(real, one) and is_within(one, root) for one in kept):
        return path
    return PLACES["folder"] + real[len(root) :]


def import_from_copy():
    """Redirects editable installs: the entries of .pth files, and the finders of setuptools and editables."""
    moved = [in_copy(entry) for entry in sys.path if in_copy(entry) != entry]
    sys.path[:] = map(in_copy, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for places in getattr(module, "NAMESPACES", {}).values():
                places[:] = map(in_copy, places)
            moved += redirect(getattr(module, "MAPPING", {}))
        elif name == "editables.redirector":
            moved += redirect(module.RedirectingFinder._redirections)
    if moved:
        # For the processes that tests start.
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), *moved]))


def redirect(mapping):
    moved = {name: in_copy(place) for name, place in mapping.items() if in_copy(place) != place}
    mapping.update(moved)
    return [os.path.dirname(place.removesuffix("/__init__.py")) for name, place in moved.items() if "." not in name]
