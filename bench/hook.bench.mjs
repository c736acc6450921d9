import assert from "node:assert/strict";
import { cli } from "./create-project.mjs";
import { median } from "./median.mjs";

const rounds = 21;

/** Both commands get the event through the same pipe, and take turns, so that they share the machine's moods. */
export function measure(project) {
  const piped = (...args) =>
    project.run("sh", "-c", `echo '{"session_id":"b"}' | "$@"`, "sh", process.execPath, ...args);
  for (let n = 0; n < 1000; n++) project.write({ [`src/area${n % 20}/part${n}.js`]: `export const n = ${n};\n` });
  project.commit();
  project.write({ "notes.md": "Uncommitted.\n" });
  piped(cli, "hook", "start");

  const bare = [];
  const hook = [];
  for (let round = 0; round < rounds; round++) {
    bare.push(piped("-e", "0").seconds * 1000);
    const { seconds, stdout } = piped(cli, "hook", "stop");
    assert.equal(stdout, "{}\n");
    hook.push(seconds * 1000);
  }
  const detail = `${median(hook).toFixed(0)} ms against ${median(bare).toFixed(0)} ms`;
  const label = "hook stop on an unchanged tree of 1,000 files, against node -e 0";
  return [{ label, ratio: median(hook) / median(bare), atMost: 4, detail }];
}
