import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { branch, feature, honestScript, spec, specFile, specId, sprintPlan, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer } from "./kit/scripted-server.js";

const checkout = path.resolve(import.meta.dirname, "..");
const exec = async (cwd: string, file: string, ...args: string[]) =>
  (await promisify(execFile)(file, args, { cwd })).stdout;

/** Packing builds, so it happens in a copy: other tests are running the checkout's dist. */
async function pack() {
  const copy = new ScratchProject();
  for (const part of ["package.json", "tsconfig.json", "scripts", "src", "assets", "docs"]) {
    cpSync(path.join(checkout, part), copy.path(part), { recursive: true });
  }
  symlinkSync(path.join(checkout, "node_modules"), copy.path("node_modules"), "junction");
  const printed = await exec(copy.root, "npm", "pack", "--silent");
  return copy.path(printed.trim().split("\n").at(-1));
}

/** Unpacks the package beside links to its declared dependencies alone, which needs no registry. */
async function install(tarball: string) {
  const consumer = new ScratchProject({ "package.json": { type: "module" } });
  const home = consumer.path("node_modules/specproof");
  mkdirSync(home, { recursive: true });
  await exec(home, "tar", "--extract", "--gzip", "--strip-components=1", "--file", tarball);
  const { dependencies, bin } = consumer.readJson("node_modules/specproof/package.json");
  for (const name of [...Object.keys(dependencies), "@types/node"]) {
    const link = consumer.path(`node_modules/${name}`);
    mkdirSync(path.dirname(link), { recursive: true });
    symlinkSync(path.join(checkout, "node_modules", name), link, "junction");
  }
  return { consumer, cli: path.join(home, bin.specproof) };
}

const program = `import { status, type Verdict } from "specproof";
const { runs } = await status({ project: process.argv[2] });
const verdict: Verdict | undefined = runs[0]?.verdict;
// @ts-expect-error: the types are real, so a wrong one is caught.
const wrong: number = runs;
console.log(verdict);
`;

test("the packed package runs a spec, has its grammars and licences, and serves a typed library", {
  timeout: 300_000,
}, async () => {
  const { consumer, cli } = await install(await pack());
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...sprintPlan(1) }).commit();
  const server = await scriptedServer(honestScript);

  await exec(project.root, cli, "run", specId, ...server.flags);
  expect(project.git("show", `${branch}:src/hours.js`)).toContain("n * 3600");

  project.write({ "src/days.js": "export function days(n) {\n  return n * 86400;\n}\n" });
  const judged = JSON.parse(await exec(project.root, cli, "verify", "--deep", "--json"));
  expect(judged.deep.unexecuted).toMatchObject([{ file: "src/days.js" }]);

  const notices = readFileSync(consumer.path("node_modules/specproof/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["zod", "preact", "@vscode/tree-sitter-wasm"]) {
    expect(notices).toContain(readFileSync(path.join(checkout, "node_modules", name, "LICENSE"), "utf8").trim());
  }

  consumer.write({ "main.ts": program });
  const tsc = path.join(checkout, "node_modules/typescript/bin/tsc");
  await exec(consumer.root, process.execPath, tsc, "--strict", "--module", "nodenext", "main.ts");
  expect(await exec(consumer.root, process.execPath, "main.js", project.root)).toBe("PASS\n");
});
