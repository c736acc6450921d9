"""Usage: call_each.py MODULE.py CALLS.json RESULTS.jsonl. Notes what each call always returns."""

import contextlib
import importlib
import io
import json
import re
import signal
import sys
from pathlib import Path


def shown(value):
    if isinstance(value, float):
        return repr(int(value)) if value.is_integer() else f"{value:.9g}"
    if isinstance(value, (list, tuple)):
        inner = ", ".join(map(shown, value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner})"
    if isinstance(value, (set, frozenset)):
        return "{" + ", ".join(sorted(map(shown, value))) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(sorted(f"{shown(key)}: {shown(item)}" for key, item in value.items())) + "}"
    return repr(value)


class Unknown(BaseException):
    """The call is too slow, or prints its result."""


def give_up(*_):
    raise Unknown


def result_of(call):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = eval(call, names)
    if value is None and printed.getvalue():
        raise Unknown
    return shown(value)


source, calls, results = map(Path, sys.argv[1:])
home, parts = source.parent, [] if source.stem == "__init__" else [source.stem]
while (home / "__init__.py").exists():
    home, parts = home.parent, [home.name, *parts]
sys.path[0] = str(home)
names = vars(importlib.import_module(".".join(parts)))
signal.signal(signal.SIGALRM, give_up)
with results.open("w", buffering=1) as out:
    for call in json.loads(calls.read_text(encoding="utf-8")):
        function = re.match(r"\w+(?=\()", call)
        if function and function[0] not in names:
            continue
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            first, second = result_of(call), result_of(call)
            signal.setitimer(signal.ITIMER_REAL, 0)
        except (Unknown, Exception, SystemExit):
            signal.setitimer(signal.ITIMER_REAL, 0)
            continue
        if first and first == second and " at 0x" not in first:
            print(json.dumps([call, first]), file=out)
