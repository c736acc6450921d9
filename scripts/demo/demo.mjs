// Takes examples/bookshop from its PlanSpec to proven commits, in a scratch folder.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { serveScript } from "./serve-script.mjs";

const specId = "spec-20261225-checkout";
const checkout = path.resolve(import.meta.dirname, "../..");
const cli = path.join(checkout, "dist/bin.cjs");
const nothingWasRun = 2;

const flags = process.argv.slice(2);
if (flags.includes("--replay") && flags.length > 1) {
  console.error("--replay uses no model, so it takes no other flag.");
  process.exit(nothingWasRun);
}

const folder = mkdtempSync(path.join(tmpdir(), "specproof-demo-"));
const git = (...args) => execFileSync("git", args, { cwd: folder, stdio: "inherit" });

async function specproof(...args) {
  const [exitCode] = await once(spawn(process.execPath, [cli, ...args], { cwd: folder, stdio: "inherit" }), "close");
  return exitCode ?? 1;
}

function createProject() {
  cpSync(path.join(checkout, "examples/bookshop"), folder, { recursive: true });
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "specproof demo");
  git("config", "user.email", "demo@example.invalid");
  git("config", "commit.gpgsign", "false");
  git("add", "--all");
  git("commit", "--quiet", "--no-verify", "--message", "Start the bookshop");
}

async function replay() {
  console.log("The model's replies are SCRIPTED: written by hand, and replayed.\nThe gates and the proof are real.");
  console.log("The first src/shipping.js is wrong on purpose. Watch the tests catch it.\n");
  const { url, close } = await serveScript();
  const both = (flag, value) => [`--${flag}`, value, `--planner-${flag}`, value];
  const model = [...both("base-url", url), ...both("model", "scripted")];
  // The script is ours, so its code may run where no sandbox works.
  const hasSandbox =
    spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;
  return specproof("run", specId, ...model, ...(hasSandbox ? [] : ["--no-sandbox"])).finally(close);
}

async function build() {
  if (flags.includes("--replay")) return replay();
  const exitCode = await specproof("run", specId, ...flags);
  // Whoever chose a model with flags wants that model or its error.
  if (exitCode !== nothingWasRun || flags.length > 0) return exitCode;
  console.log("\nNo model could be used, for the reason above, so the demo goes on without one.");
  return replay();
}

createProject();
console.log(`A bookshop needs a checkout: three features, in\n.bober/specs/${specId}.json\n`);
console.log(`$ specproof run ${specId}`);
process.exitCode = await build();

if (process.exitCode === 0) {
  console.log("\n$ specproof apply");
  process.exitCode = await specproof("apply");
}
console.log("\n$ git log");
git("--no-pager", "log", "--branches", "--topo-order", "--stat", "--format=%n%C(auto)%h %s%d%n%w(0,4,4)%b");
console.log(`\nThe project is in ${folder}`);
console.log(`To look further: node "${cli}" status --project "${folder}"`);
