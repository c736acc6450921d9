"""Ends a test whose code never would, or that would fill the memory."""

import signal
import sys

import pytest

if sys.platform == "linux":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


def give_up(*_):
    raise TimeoutError("the code did not end")


@pytest.fixture(autouse=True)
def time_limit():
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, 1)
    yield
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
