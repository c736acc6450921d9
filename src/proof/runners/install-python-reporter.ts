import { writeFileSync } from "node:fs";
import path from "node:path";
import { installReporter } from "./read-records.js";
import type { RunnerSetting } from "./runner.js";

/** Returns the path of the script that stands in for `-m unittest`. */
export function installPythonReporter(setting: RunnerSetting): string {
  const { root, folder, scratch } = setting;
  installReporter(setting, "specproof_python.py", "specproof_pytest.py", "specproof_unittest.py");
  writeFileSync(path.join(scratch, "places.json"), JSON.stringify({ root, folder }));
  return path.join(scratch, "specproof_unittest.py");
}
