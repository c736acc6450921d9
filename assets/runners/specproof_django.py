"""The project's own Django test runner, made to record each result and to narrow the run."""

import os
import sys

from django.conf import settings
from django.core.management.utils import get_command_line_option
from django.test.utils import get_runner
from specproof_python import HERE, ONLY, STOPS_AT_FAILURE, forget, import_from_copy, record
from specproof_unittest import Loader, Result, flatten, is_wanted

FLAG = f"--testrunner={__name__}.Runner"

forget("PYTHONPATH", os.pathsep, HERE)
import_from_copy()


class Runner(get_runner(settings, get_command_line_option([word for word in sys.argv if word != FLAG], "--testrunner"))):
    test_loader = Loader()

    def __init__(self, *args, **options):
        if FLAG in sys.argv:
            sys.argv.remove(FLAG)
        super().__init__(*args, **options)
        # Workers would keep the results to themselves, and nobody is there to answer a question.
        self.parallel = 0
        self.interactive = False
        self.failfast = STOPS_AT_FAILURE

    def build_suite(self, *args, **options):
        suite = super().build_suite(*args, **options)
        Result.waiting = list(filter(is_wanted, flatten(suite)))
        return suite if ONLY is None else self.test_suite(Result.waiting)

    def get_resultclass(self):
        return Result

    def run_suite(self, suite, **options):
        # Only now, so that a migration that fails is not taken for a suite with no tests.
        record(type="started")
        return super().run_suite(suite, **options)
