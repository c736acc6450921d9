// What needs no Temporal server. The fleet at work is in real/fleet.test.ts.
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { feature, honestScript, spec, specFile, specId, sprintPlan, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer } from "./kit/scripted-server.js";

const home = path.resolve(import.meta.dirname, "..");
const setUp = () => new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...sprintPlan(1) }).commit();
const refused = (code, more = {}) => ({ exitCode: 2, diagnostics: [{ code, ...more }] });

test("without Temporal's packages, a fleet's commands give the command that adds them", () => {
  const install = new ScratchProject({ "node_modules/.keep": "" });
  for (const part of ["dist", "assets", "package.json"])
    cpSync(path.join(home, part), install.path(part), { recursive: true });
  for (const name of readdirSync(path.join(home, "node_modules")).filter((name) => name !== "@temporalio")) {
    symlinkSync(path.join(home, "node_modules", name), install.path(`node_modules/${name}`));
  }
  const options = { cwd: setUp().root, encoding: "utf8", env: { ...process.env, NODE_PATH: "" } } as const;
  const ask = (...args) =>
    JSON.parse(spawnSync(process.execPath, [install.path("dist/bin.cjs"), ...args, "--json"], options).stdout);

  const missing = refused("no_temporal", { fix: expect.stringMatching(/npm install .*@temporalio\/worker/) });
  expect([ask("worker"), ask("run", specId, "--temporal", "127.0.0.1:1")]).toMatchObject([missing, missing]);
  expect(ask("run", specId, "--dry-run").ok).toBe(true);
});

test("a flag on the wrong side of a fleet is refused, not ignored", async () => {
  const project = setUp();
  expect(await project.specproof("run", specId, "--cancel")).toMatchObject(refused("bad_usage"));
  expect(await project.specproof("worker", "--max-usd", "5")).toMatchObject(refused("bad_usage"));
});

test("a worker takes no job without a remote, a model and a server", async () => {
  const [project, model, gone] = [setUp(), await scriptedServer(honestScript), await scriptedServer({})];
  gone.close();
  const start = ({ flags }) => project.specproof("worker", "--temporal", new URL(gone.url).host, ...flags);
  expect(await start(model)).toMatchObject(refused("remote_failed"));
  project.git("remote", "add", "origin", project.root);
  expect(await start(gone)).toMatchObject(refused("server_unreachable"));
  const noPlanner = { flags: [...model.flags, "--planner-base-url", gone.url] };
  expect(await start(noPlanner)).toMatchObject(refused("server_unreachable"));
  expect(await start(model)).toMatchObject(refused("temporal_unreachable"));
});
