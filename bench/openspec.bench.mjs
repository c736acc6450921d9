import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { range, specOf } from "./documents.mjs";
import { median } from "./median.mjs";

const version = "1.13.2";
const rounds = 21;

/** OpenSpec's `list` over ten changes of eight tasks, in turn with `status` over ten specs of eight features. */
export function measure(project) {
  const prefix = path.join(project.root, "../openspec");
  // Not through the project, whose environment lacks any certificates that the registry needs.
  const install = ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", `@fission-ai/openspec@${version}`];
  execFileSync("npm", install, { stdio: "pipe", timeout: 120_000 });
  const openspec = path.join(prefix, "node_modules/@fission-ai/openspec/bin/openspec.js");
  Object.assign(project.env, {
    OPENSPEC_TELEMETRY: "0",
    DO_NOT_TRACK: "1",
    OPENSPEC_NO_UPDATE_CHECK: "1",
    XDG_CONFIG_HOME: path.join(prefix, "config"),
  });

  for (const n of range(10)) {
    const spec = specOf(`spec-20260102-multiples-${n}`, 8);
    const tasks = spec.features.map(({ description }, index) => `- [ ] 1.${index + 1} ${description}\n`);
    project.write({
      [`.bober/specs/${spec.specId}.json`]: spec,
      [`openspec/changes/multiples-${n}/proposal.md`]: `## Why\n\n${spec.description}\n`,
      [`openspec/changes/multiples-${n}/tasks.md`]: `## 1. ${spec.title}\n\n${tasks.join("")}`,
    });
  }
  project.commit();
  const node = (...args) => project.run(process.execPath, ...args);
  assert.equal(JSON.parse(node(openspec, "list", "--json").stdout).changes.length, 10);
  assert.equal(JSON.parse(project.specproof("status", "--json").stdout).specs.length, 10);

  const turns = range(rounds).map(() => [project.specproof("status"), node(openspec, "list"), node("-e", "0")]);
  const [ours, theirs, bare] = [0, 1, 2].map((side) => median(turns.map((turn) => turn[side].seconds * 1000)));
  const shown = (time) => `${time.toFixed(0)} ms (${(time / bare).toFixed(1)}x node -e 0)`;
  const label = `status, against OpenSpec ${version}'s list`;
  return [{ label, ratio: ours / theirs, atMost: 1, detail: `${shown(ours)} against ${shown(theirs)}` }];
}
