import path from "node:path";
import { installReporter, readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";

/** The plugin comes by the environment, so it also reaches a pytest behind make or uv. It takes itself out again. */
export const pytest: Runner = {
  name: "pytest",
  recognises: (words) => words.some((word) => /(^|\/|^-m)(pytest|py\.test)$/.test(word)),
  notInstalled: /No module named '?pytest'?$/m,
  instrument({ script, env }, setting) {
    installReporter(setting, "specproof_pytest.py");
    const PYTHONPATH = [env.PYTHONPATH, setting.scratch].filter(Boolean).join(path.delimiter);
    const PYTEST_PLUGINS = [env.PYTEST_PLUGINS, "specproof_pytest"].filter(Boolean).join(",");
    return { script, env: { ...env, PYTHONPATH, PYTEST_PLUGINS } };
  },
  readReport: readRecords,
};
