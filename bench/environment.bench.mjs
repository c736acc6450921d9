import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { median } from "./median.mjs";

const checkout = path.resolve(import.meta.dirname, "..");
const rounds = 9;
const suiteSeconds = 5;

export async function measure(project) {
  const inner = await loadInner(project);
  const { XDG_CACHE_HOME } = process.env;
  process.env.XDG_CACHE_HOME = project.env.XDG_CACHE_HOME;
  try {
    if (await inner.findObstacle()) return [{ skipped: "it needs a working bubblewrap" }];
    return [await withoutService(project, inner), ...(await withPostgres(project, inner))];
  } finally {
    if (XDG_CACHE_HOME === undefined) delete process.env.XDG_CACHE_HOME;
    else process.env.XDG_CACHE_HOME = XDG_CACHE_HOME;
  }
}

/** An environment is not part of the library, so it is bundled here, beside the assets that it looks for. */
export async function loadInner(project) {
  const contents = Object.entries({
    openEnvironment: "environment/environment",
    readNeeds: "environment/needs",
    findObstacle: "environment/sandbox/bubblewrap",
    findServer: "environment/services/find-server",
    kinds: "environment/services/index",
    createCopy: "workspace/create-copy",
    revisionFiles: "workspace/project-files",
  }).map(([name, file]) => `export { ${name} } from "./src/${file}.js";`);
  const beside = (name) => path.join(project.root, "..", name);
  for (const name of ["assets", "node_modules", "package.json"]) symlinkSync(path.join(checkout, name), beside(name));
  const options = { bundle: true, packages: "external", platform: "node", format: "esm" };
  buildSync({
    ...options,
    stdin: { contents: contents.join("\n"), resolveDir: checkout },
    outfile: beside("inner.mjs"),
  });
  return import(beside("inner.mjs"));
}

/** The milliseconds to open an environment on a copy of HEAD, and to close it again. */
async function environmentTimer({ root }, { createCopy, openEnvironment, readNeeds, revisionFiles }) {
  const rules = { needs: await readNeeds(await revisionFiles(root, "HEAD")), carry: [] };
  const { folder } = await createCopy(root, { tree: "HEAD", commit: "HEAD" });
  return async () => {
    const started = performance.now();
    const environment = await openEnvironment({ root, folder, sandbox: true, rules });
    const open = performance.now() - started;
    await environment.close();
    return { open, whole: performance.now() - started };
  };
}

/** Each environment that `verify` opens is counted, and charged in full, though some open side by side. */
async function withoutService(project, inner) {
  const testFile = (name, body) =>
    `import assert from "node:assert";\nimport test from "node:test";\nimport * as sums from "../sums.js";\ntest("${name}", ${body});\n`;
  const bwrap = project.run("sh", "-c", "command -v bwrap").stdout.trim();
  const [tools, log] = ["tools", "opened"].map((name) => path.join(project.root, "..", name));
  project.write({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    ".gitignore": ".env\n",
    ".env": "SESSION_SECRET=open-sesame\n",
    "sums.js": "export const add = (a, b) => a + b;\n",
    "test/add.test.js": testFile("adds", `() => new Promise((done) => setTimeout(done, ${suiteSeconds * 1000}))`),
    "../tools/bwrap": `#!/bin/sh\ncase "$*" in *scratch*) echo >> "${log}";; esac\nexec ${bwrap} "$@"\n`,
  });
  chmodSync(path.join(tools, "bwrap"), 0o755);
  project.specproof("init");
  project.commit();
  // This runs the gates on the committed tree, which caches the base.
  project.specproof("init", "--record-failures");
  project.write({
    "sums.js": "export const add = (a, b) => a + b;\nexport const double = (a) => a * 2;\n",
    "test/double.test.js": testFile("doubles", "() => assert.equal(sums.double(2), 4)"),
  });
  project.env.PATH = `${tools}${path.delimiter}${project.env.PATH}`;
  const verify = project.specproof("verify").seconds * 1000;
  const opened = readFileSync(log, "utf8").length;

  const time = await environmentTimer(project, inner);
  const times = [];
  for (let round = 0; round < rounds; round++) times.push((await time()).whole);
  const added = opened * median(times);
  return {
    label: "verify with a cached base, against the same less its environments",
    ratio: verify / (verify - added),
    atMost: 1.1,
    detail: `${opened} of ${Math.round(median(times))} ms each in ${Math.round(verify)} ms, with a suite of ${suiteSeconds} s`,
  };
}

/** The bare server is started as its manual says, on a cluster that is there already. */
async function withPostgres(project, inner) {
  const program = inner.findServer(inner.kinds.postgres);
  if (program === undefined) return [{ skipped: "it needs PostgreSQL's programs" }];
  project.write({ ".env": "DATABASE_URL=postgres://shop:secret@localhost:5432/shop\n" });
  const time = await environmentTimer(project, inner);
  await time();

  const cwd = mkdtempSync("/tmp/specproof-bench-");
  const options = { cwd, env: { LC_ALL: "C" }, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  const run = (name, ...args) => execFileSync(path.join(program, "..", name), args, { ...options, stdio: "ignore" });
  const [ours, bare, ready] = [[], [], []];
  try {
    chmodSync(cwd, 0o777);
    run("initdb", "-D", "data", "-A", "trust", "--no-sync");
    for (let round = 0; round < rounds; round++) {
      ours.push((await time()).open);
      let started = performance.now();
      run("pg_ctl", "start", "-w", "-D", "data", "-o", `-k ${cwd} -h ''`);
      bare.push(performance.now() - started);
      run("pg_ctl", "stop", "-w", "-D", "data");

      started = performance.now();
      const server = spawn(program, ["-D", "data", "-k", cwd, "-h", ""], options);
      await new Promise((resolve, reject) => {
        server.on("exit", reject).stderr.on("data", (text) => /ready to accept/.test(text) && resolve());
      });
      ready.push(performance.now() - started);
      server.kill("SIGINT");
      await once(server, "close");
    }
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
  const [open, start, logged] = [ours, bare, ready].map((times) => Math.round(median(times)));
  const detail = `${open} ms against ${start} ms, of which the server takes ${logged} ms to log that it is ready`;
  return [
    { label: "opening an environment with PostgreSQL, against pg_ctl start", ratio: open / start, atMost: 3, detail },
  ];
}
