import path from "node:path";
import { quote } from "shell-quote";
import { pytestCommand } from "./detect-python-tests.js";
import { installPythonReporter } from "./install-python-reporter.js";
import { readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";

const hasPytest = `python3 -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("pytest"))'`;

/** The plugin comes by the environment, so it also reaches a pytest behind make or uv. It takes itself out again. */
export const pytest: Runner = {
  name: "pytest",
  recognises: (words) => words.some((word) => /(^|\/|^-m)(pytest|py\.test)$/.test(word)),
  notInstalled: /No module named '?pytest'?$|Failed to spawn: `pytest`/m,
  instrument({ script, env }, setting) {
    const unittest = installPythonReporter(setting);
    const PYTHONPATH = [env.PYTHONPATH, setting.scratch].filter(Boolean).join(path.delimiter);
    const PYTEST_PLUGINS = [env.PYTEST_PLUGINS, "specproof_pytest"].filter(Boolean).join(",");
    return {
      script: script === pytestCommand ? withFallbacks(unittest) : script,
      env: { ...env, PYTHONPATH, PYTEST_PLUGINS },
    };
  },
  readReport: readRecords,
};

/** A pytest from PATH, as pipx installs it, would not see a virtualenv's packages. */
function withFallbacks(unittest: string): string {
  return [
    `if ${hasPytest}; then ${pytestCommand}`,
    `elif [ -z "$VIRTUAL_ENV" ] && pytest --version >/dev/null 2>&1; then PYTHONPATH="$PWD:$PYTHONPATH" pytest`,
    `else unset PYTEST_PLUGINS; python3 ${quote([unittest])} --without-pytest; fi`,
  ].join("\n");
}
