import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openEnvironment, withEnvironment } from "../src/environment/environment.js";
import { prepareDependencies } from "../src/environment/packages/install.js";
import { findObstacle } from "../src/environment/sandbox/bubblewrap.js";
import { createCopy } from "../src/workspace/create-copy.js";
import { snapshotTree } from "../src/workspace/snapshot-tree.js";
import { Registry } from "./kit/registry.js";
import { type Files, ScratchProject } from "./kit/scratch-project.js";

process.env.PATH += path.delimiter + path.resolve(import.meta.dirname, "../node_modules/.bin");
const has = (program: string): boolean => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;
const confines = (await findObstacle()) === undefined;
const timeoutSeconds = 100;
afterEach(() => void vi.unstubAllEnvs());

/** A project whose packages are in `folder`, with a builder's environment and a way to run in a judged copy of its work. */
async function building(files: Files, { folder = ".", sandbox = confines, offline = false, setup = "" } = {}) {
  const placed = Object.entries(files).map(([file, content]) => [path.posix.join(folder, file), content]);
  const project = new ScratchProject({ ".gitignore": "node_modules\n.venv\ntarget\n", ...Object.fromEntries(placed) });
  const notices = [];
  const site = { root: project.commit().root, sandbox, offline, onNotice: (notice) => notices.push(notice) };
  const rules = { gates: [{ command: "make", script: "make", folder }], timeoutSeconds, setup: setup || undefined };
  const copyOf = async (tree: string) => {
    const dependencies = await prepareDependencies(site, rules, { base: "HEAD", tree });
    const copy = await createCopy(site.root, { tree, commit: "HEAD", dependencies: dependencies.borrows });
    return { ...copy, dependencies, failure: await dependencies.furnish(copy.folder) };
  };
  const copy = await copyOf("HEAD");
  const environment = await openEnvironment({ ...site, folder: copy.folder, installs: copy.dependencies.installs });
  onTestFinished(environment.close);
  const work = () => snapshotTree(site.root, { folder: copy.folder, base: "HEAD" });
  return {
    project,
    notices,
    write: (file: string, text: string) => fs.writeFileSync(path.join(copy.folder, folder, file), text),
    run: async (script: string) => (await environment.exec(`cd ${folder} && ${script}`, { timeoutSeconds })).output,
    changed: async () => project.git("diff", "--name-only", "HEAD", await work()).split("\n"),
    async judged(script: string): Promise<string> {
      const { dependencies, failure, folder: judged } = await copyOf(await work());
      const run = () =>
        withEnvironment(
          { ...site, folder: judged },
          async ({ exec }) => (await exec(script, { cwd: folder, timeoutSeconds })).output,
        );
      const output = failure ?? (await run());
      return !failure && dependencies.mayMend(output) ? ((await dependencies.complete(judged)) ?? run()) : output;
    },
  };
}

const npmrc = ({ url }: Registry): string => `registry=${url}/\nfetch-retries=0\n`;
const manifest = (more: object = {}): object => ({ name: "shop", version: "1.0.0", ...more });
const emptyLock = { name: "shop", lockfileVersion: 3, packages: { "": { name: "shop" } } };
const shop = (registry: Registry): Files => ({
  "package.json": manifest(),
  "package-lock.json": emptyLock,
  ".npmrc": npmrc(registry),
});
const useCents = `node -p '"cents: " + require("cents")'`;
const withCents = async (): Promise<Registry> => (await Registry.start()).npm("cents", "module.exports = 100;");

describe("JavaScript", () => {
  test("peers that clash are excused in the user's own package, and not in a builder's new one", async () => {
    const registry = (await withCents()).npm("euros", "", { peerDependencies: { cents: "^2" } });
    const install = "npm install cents@1 euros";
    expect(await (await building(shop(registry))).run(install)).toContain("are installed");
    const fresh = await building({ ".npmrc": npmrc(registry) });
    fresh.write("package.json", JSON.stringify(manifest()));
    expect(await fresh.run(install)).toContain("ERESOLVE");
  });

  test.for([
    ["npm", "npm install cents", "package-lock.json", confines],
    ["npm", "npm --prefix . i -D cents@1", "package-lock.json", false],
    ["pnpm", "pnpm add cents", "pnpm-lock.yaml", confines],
    ["yarn", "yarn add cents", "yarn.lock", confines],
    ["bun", "bun add cents", "bun.lock", confines],
  ] as const)(
    "%s: after `%s`, a judged copy has the package",
    async ([program, command, lockfile, sandbox], { skip }) => {
      if (!has(program)) skip();
      const registry = await withCents();
      const scripts = { postinstall: "echo own script" };
      const files = {
        "package.json": manifest({ scripts }),
        ".npmrc": npmrc(registry),
        ".yarnrc": `registry "${registry.url}/"\n`,
      };
      const builder = await building(files, { folder: "web", sandbox });
      expect(await builder.run(`${command} && ${useCents} && cat package.json`)).toMatch(
        /own script.*cents: 100.*"scripts"/s,
      );
      expect(await builder.changed()).toEqual([`web/${lockfile}`, "web/package.json"].sort());
      registry.requests = [];
      expect([await builder.judged(useCents), registry.requests]).toEqual(["cents: 100\n", []]);

      builder.write("package.json", JSON.stringify(manifest({ dependencies: { cents: "1.0.0", other: "1.0.0" } })));
      registry.npm("other", "");
      expect(await builder.judged(useCents)).toContain(
        `web/${lockfile} no longer fits its manifest. Run \`${program} install\` in web`,
      );
    },
  );

  test("a package that was removed is gone, and one that is only taken out of the manifest is a mismatch", async () => {
    const builder = await building(shop(await withCents()));
    await builder.run("npm install cents");
    builder.write("package.json", JSON.stringify(manifest()));
    expect(await builder.judged("true")).toContain("no longer fits");
    expect(await builder.run(`npm install && ${useCents}`)).toContain("Cannot find module 'cents'");
    expect(await builder.judged("echo fits")).toBe("fits\n");
  });

  test("a fresh clone is installed, also if its lockfile had already stopped fitting", async () => {
    const builder = await building({
      ...shop(await withCents()),
      "package.json": manifest({ dependencies: { cents: "1" } }),
    });
    expect(await builder.judged(useCents)).toBe("cents: 100\n");
    expect(builder.project.exists("node_modules")).toBe(false);
    expect(builder.notices).toEqual(["Installing the dependencies with npm"]);
  });

  test("a configured set-up installs through the same stand-ins", async () => {
    const files = { "package.json": manifest({ dependencies: { cents: "1" } }), ".npmrc": npmrc(await withCents()) };
    const builder = await building(files, { setup: "npm install && echo made > made" });
    expect(await builder.judged(`${useCents} && cat made`)).toBe("cents: 100\nmade\n");
  });

  test("a builder installs by name, from the base's registry, with the project's manager", async () => {
    const [registry, other] = [await withCents(), await withCents()];
    const builder = await building(shop(registry));
    expect(await builder.run(`npm install ${other.url}/cents/-/cents-1.0.0.tgz`)).toContain(
      "Name a package of the registry",
    );
    expect(await builder.run(`npm install cents --registry=${other.url}`)).toContain("cannot be given");
    expect(await builder.run("yarn add cents")).toContain("install with npm, not yarn");
    builder.write(".npmrc", npmrc(other));
    expect([await builder.run(`npm install cents && ${useCents}`), other.requests]).toEqual([
      expect.stringContaining("cents: 100"),
      [],
    ]);
  });

  test.skipIf(!confines)("an install script runs, with neither the registry nor the user's token", async () => {
    const registry = await Registry.start();
    const home = new ScratchProject({ ".npmrc": `${registry.url.replace("http:", "")}/:_authToken=madeup-token\n` });
    vi.stubEnv("npm_config_userconfig", home.path(".npmrc"));
    const postinstall = `node -e 'fetch("${registry.url}/called").catch(() => {})'; cat '${home.path(".npmrc")}' > seen; echo ran >> seen`;
    registry.npm("cents", "", { scripts: { postinstall } }).token = "madeup-token";
    const builder = await building(shop(registry));
    expect(
      await builder.run("npm install cents >/dev/null && cat node_modules/cents/seen && ! grep -r madeup-toke[n]$ ."),
    ).toBe("ran\n");
    expect(registry.requests).not.toContain("/called");
  });

  test.skipIf(!confines || !has("yarn"))("a dependency that is a folder does not bring the user's token", async () => {
    const registry = await Registry.start();
    const home = new ScratchProject({ ".npmrc": `${registry.url.replace("http:", "")}/:_authToken=madeup-token\n` });
    vi.stubEnv("npm_config_userconfig", home.path(".npmrc"));
    const packageManager = "yarn@1.22.22";
    const builder = await building({
      "package.json": manifest({ packageManager }),
      ".yarnrc": `registry "${registry.url}/"\n`,
    });
    builder.write(
      "package.json",
      JSON.stringify(manifest({ packageManager, dependencies: { mine: `file:${home.root}` } })),
    );
    expect(
      await builder.judged(`node -e 'require("mine")'; ls -d node_modules/mine; cat node_modules/mine/.npmrc`),
    ).toMatch(/^node_modules\/mine\ncat: .*No such file/m);
  });

  test.skipIf(!confines)("--offline forbids an install", async () => {
    const registry = await withCents();
    const builder = await building(shop(registry), { offline: true });
    expect([await builder.run("npm install cents"), registry.requests]).toEqual([
      expect.stringContaining("--offline forbids"),
      [],
    ]);
  });
});

describe.skipIf(!has("python3"))("Python", () => {
  const importCents = `python3 -c 'import cents; print("cents:", cents.HUNDRED)'`;
  const project = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n';
  const pyprojects = ({ url }: Registry) => ({
    uv: `${project}\n[[tool.uv.index]]\nname = "own"\nurl = "${url}/simple"\ndefault = true\n`,
    poetry: `${project}\n[tool.poetry]\npackage-mode = false\n\n[[tool.poetry.source]]\nname = "own"\nurl = "${url}/simple"\n`,
  });
  async function startIndex(): Promise<Registry> {
    const registry = (await Registry.start()).wheel("cents", "HUNDRED = 100\n").wheel("wheel", "");
    vi.stubEnv("PIP_INDEX_URL", `${registry.url}/simple`);
    return registry;
  }
  const calling = ({ url }: Registry): string =>
    `import urllib.request\ntry:\n    urllib.request.urlopen("${url}/called")\nexcept OSError:\n    pass`;

  test.for(["uv", "poetry"] as const)(
    "%s adds and removes a package, and builds none while it has network",
    async (program, { skip }) => {
      if (!has(program)) skip();
      const registry = await startIndex();
      registry.sdist("old", "", confines || program === "uv" ? calling(registry) : "");
      registry.token = btoa("me:madeup-password");
      for (const tool of ["UV_INDEX", "POETRY_HTTP_BASIC"]) {
        vi.stubEnv(`${tool}_OWN_USERNAME`, "me");
        vi.stubEnv(`${tool}_OWN_PASSWORD`, "madeup-password");
      }
      const builder = await building({ "pyproject.toml": pyprojects(registry)[program] }, { folder: "backend" });
      expect(await builder.run(`${program} add cents && ${program} run ${importCents}`)).toContain("cents: 100");
      expect(await builder.changed()).toEqual([`backend/${program}.lock`, "backend/pyproject.toml"].sort());
      expect(await builder.judged(`${program} run ${importCents}`)).toContain("cents: 100");
      const answer = await builder.run(`${program} add old`);
      expect(registry.requests).not.toContain("/called");
      expect(answer).toContain(program === "uv" ? "would have to be built" : "are installed");
      builder.write("pyproject.toml", pyprojects(registry)[program]);
      expect(await builder.judged("true")).toContain(`Run \`${program} lock\` in backend`);
      expect(await builder.run(`${program} lock && ${importCents}`)).toContain("No module named 'cents'");
    },
  );

  test.skipIf(!has("uv"))(
    "uv locks a source package by the dependencies that it lists, also a second time",
    async () => {
      const registry = (await startIndex()).wheel("more", "");
      registry.sdist("old", "", "", { "old-1.0.0/old.egg-info/requires.txt": "cents\n\n[docs]\nabsent\n" });
      const builder = await building({ "pyproject.toml": pyprojects(registry).uv });
      expect(await builder.run("uv add old && uv add more && cat pyproject.toml uv.lock")).not.toMatch(
        /failed|dependency-metadata|manifest/,
      );
      expect(await builder.judged(`python3 -c 'import old, more' && ${importCents}`)).toBe("cents: 100\n");
    },
  );

  test("pip installs what a requirements file lists, however it is started, and builds with no network", async () => {
    const registry = await startIndex();
    registry.sdist("old", "", confines ? calling(registry) : "");
    const builder = await building({ "requirements.txt": "" });
    expect(await builder.run(`pip install cents && ${importCents}`)).toContain("cents: 100");
    expect(await builder.judged(importCents)).toContain("No module named 'cents'");
    builder.write("requirements.txt", "cents==1.0.0  # money\nold\n");
    const importOld = `python3 -c 'import old' && ${importCents}`;
    expect(await builder.run(`python3 -m pip install -r requirements.txt && ${importOld}`)).toContain("cents: 100");
    expect(await builder.judged(importOld)).toBe("cents: 100\n");
    expect(registry.requests).not.toContain("/called");
  });

  test.skipIf(!has("poetry"))("the virtualenv in Poetry's cache is borrowed", async () => {
    const registry = await Registry.start();
    const builder = await building({ "pyproject.toml": pyprojects(registry).poetry });
    const fill = `import site; open(site.getsitepackages()[0] + "/cents.py", "w").write("HUNDRED = 100")`;
    spawnSync("poetry", ["run", "python", "-c", fill], { cwd: builder.project.root });
    expect(await builder.judged(`poetry run ${importCents}`)).toContain("cents: 100");
  });
});

test.skipIf(!has("go"))("Go: `go mod tidy` fetches what the code imports, and so does a judged copy", async () => {
  const registry = (await Registry.start()).goModule("example.com/cents", "package cents\n\nconst Hundred = 100\n");
  vi.stubEnv("GOPROXY", registry.url);
  vi.stubEnv("GOSUMDB", "off");
  const builder = await building({ "go.mod": "module shop\n\ngo 1.21\n" }, { folder: "api" });
  builder.write("main.go", 'package main\n\nimport "example.com/cents"\n\nfunc main() { println(cents.Hundred) }\n');
  const list = "go list -deps . | grep cents";
  expect(await builder.run(`go mod tidy && ${list}`)).toMatch(/^example.com\/cents$/m);
  expect(await builder.changed()).toEqual(["api/go.mod", "api/go.sum", "api/main.go"]);
  expect(await builder.judged(list)).toBe("example.com/cents\n");
});

test.skipIf(!has("cargo"))("Cargo: a crate that `cargo add` fetched builds with no network", async () => {
  const registry = (await Registry.start()).crate("cents", "pub const HUNDRED: u8 = 100;\n");
  const manifest = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n';
  const builder = await building({
    "Cargo.toml": manifest,
    "src/main.rs": 'fn main() { println!("cents: {}", cents::HUNDRED); }\n',
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+${registry.url}/"\n`,
  });
  expect(await builder.run("cargo add cents@1 && cargo run -q")).toContain("cents: 100");
  expect(await builder.judged("cargo run -q --locked")).toBe("cents: 100\n");
  builder.write("Cargo.toml", manifest);
  expect(await builder.judged("true")).toContain("Cargo.lock no longer fits");
});
