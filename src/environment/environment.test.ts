import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasSandbox } from "../../test/kit/has-sandbox.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createCopy } from "../workspace/create-copy.js";
import { openEnvironment, placeOf } from "./environment.js";
import { readNeeds } from "./needs.js";
import { planRoutes } from "./sandbox/routes.js";
import { toolchainReads } from "./sandbox/toolchains.js";
import { clearNetwork } from "./shared-network.js";
import { scrubEnvironment } from "./variables.js";

/** An environment on a copy of the project, or in place. */
async function open({ project = new ScratchProject({ "a.txt": "" }).commit(), inPlace = false, ...options }) {
  const { root } = project;
  const { folder } = inPlace ? { folder: root } : await createCopy(root, { tree: "HEAD", commit: "HEAD" });
  const environment = await openEnvironment({ root, folder, sandbox: true, ...options });
  onTestFinished(environment.close);
  const run = (script, more = {}) => environment.exec(script, { timeoutSeconds: 60, ...more });
  return { ...environment, run, say: async (script) => (await run(script)).output.trim() };
}

/** A daemon that leaves its process group, and can be looked for by its argument. */
function daemon() {
  const seconds = `${1000 + Math.random()}`;
  const read = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  const isAlive = () => fs.readdirSync("/proc").some((pid) => read(pid) === `sleep\0${seconds}\0`);
  return { script: `setsid sleep ${seconds} &`, is: (alive) => expect.poll(isAlive, { timeout: 20_000 }).toBe(alive) };
}

async function usersServer() {
  const seen = { calls: 0 };
  const server = createServer((_, response) => response.end("the user's")).on("connection", () => seen.calls++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(seen, { port: server.address().port });
}

const ask = (address) => `node -e 'fetch("http://${address}").then((r) => r.text()).then(console.log)'`;

function stubHome(files) {
  const home = new ScratchProject(files);
  vi.stubEnv("HOME", home.root);
  onTestFinished(() => vi.unstubAllEnvs());
  return home;
}

describe.each([["unconfined", false], ...(hasSandbox ? [["confined", true]] : [])])("%s", (_, sandbox) => {
  test("a flood of output keeps its start and its end, and the exit code is the command's", async () => {
    const { output, exitCode } = await (await open({ sandbox })).run("echo first; seq 500000; echo last >&2; exit 3");
    expect(output).toMatch(/^first\n.*bytes left out.*last\n$/s);
    expect([output.length < 70_000, exitCode]).toEqual([true, 3]);
  });

  test("a project below its repository's top gets a stand-in for the settings there", async () => {
    const { root } = new ScratchProject({ ".gitignore": ".env", ".env": "TOKEN=hunter2\n", "apps/api/a": "" }).commit();
    const rules = { needs: await readNeeds({ paths: [] }, undefined), carry: [] };
    const { say } = await open({ project: { root: `${root}/apps/api` }, sandbox, rules });
    expect(await say("cat ../../.env")).toMatch(/^TOKEN=(?!hunter2)\w{7}$/);
  });

  test("a command is stopped at its time limit, and the next one runs", async () => {
    const { run, say } = await open({ sandbox });
    expect(await run("sleep 600 & wait", { timeoutSeconds: 0.1 })).toMatchObject({ timedOut: true, exitCode: null });
    expect(await say("echo next")).toBe("next");
  });

  test.each([
    [{ memoryMb: 150 }, "node -e 'for (const all = []; ; ) all.push(Buffer.alloc(1e6, 1))'", "150 MB of memory"],
    [{ processes: 20 }, "for n in $(seq 40); do sleep 600 & done; wait", "20 processes"],
  ])("a command is stopped at %o, and is told so", async (limits, script, said) => {
    const result = await (await open({ sandbox, limits })).run(script);
    expect(result).toMatchObject({ exitCode: null, timedOut: false, output: expect.stringContaining(said) });
  });

  describe.runIf(process.platform === "linux")("daemons", () => {
    test("cancelling ends them", async () => {
      const [{ script, is }, controller] = [daemon(), new AbortController()];
      const ended = (await open({ sandbox, signal: controller.signal })).run(`${script} wait`);
      await is(true);
      controller.abort(new Error("stop"));
      await expect(ended).rejects.toThrow("stop");
      await is(false);
    });

    test("one that a command may leave running lives until the environment closes", async () => {
      const [{ script, is }, { run, close }] = [daemon(), await open({ sandbox })];
      expect((await run(`${script} sleep 0.5`, { leavesRunning: true })).exitCode).toBe(0);
      await run("true");
      await is(true);
      await close();
      await is(false);
    });

    test("one whose parent ends at once is ended too", async () => {
      const [{ script, is }, { run, close }] = [daemon(), await open({ sandbox })];
      await run(`(${script})`, { leavesRunning: true });
      await is(true);
      await close();
      await is(false);
    });

    test("they end when specproof is killed outright", async () => {
      const { script, is } = daemon();
      const project = new ScratchProject({ "package.json": {} });
      fs.symlinkSync(`${process.cwd()}/assets`, project.path("assets"));
      const entryPoints = ["src/environment/sandbox/open-sandbox.ts"];
      buildSync({ entryPoints, outfile: project.path("open.mjs"), format: "esm", bundle: true, platform: "node" });
      const options = JSON.stringify({ confined: sandbox, reads: [], writes: [], network: [] });
      const start = `.start("${script} wait", { cwd: "/", env: process.env })`;
      const program = `import("./open.mjs").then(async (m) => (await m.openSandbox(${options}))${start})`;
      const parent = spawn(process.execPath, ["-e", program], { cwd: project.root, detached: true });
      await is(true);
      process.kill(-parent.pid, "SIGKILL");
      await is(false);
    });
  });
});

describe.runIf(hasSandbox)("a confined environment", () => {
  test("writes its copy, /tmp and a home of its own, and reads nothing of the user's but what they allow", async () => {
    const home = stubHome({ ".npmrc": "token", "notes/a": "allowed" });
    const project = new ScratchProject({ ".gitignore": ".env" }).commit().write({ ".env": "token" });
    const { run, say } = await open({ project, allowRead: [home.path("notes")] });
    expect((await run("touch made /tmp/made ~/made && git log")).exitCode).toBe(0);
    expect(await say(`cat ~/.npmrc "${project.path(".env")}" ~/notes/a 2>/dev/null`)).toBe("allowed");
    await run(`touch "${project.path("made")}" ~/notes/made`);
    expect([project.exists("made"), home.exists("made"), home.exists("notes/made")]).toEqual([false, false, false]);
  });

  test("reaches the user's server only when that is allowed, and not when offline", async () => {
    const server = await usersServer();
    const [address, allowNet] = [`127.0.0.1:${server.port}`, [`localhost:${server.port}`]];
    const closed = await open({ allowNet, offline: true });
    expect(closed.explain(await closed.say(ask(address)))?.fix).toContain("--allow-net");
    expect(server.calls).toBe(0);
    for (const allowed of [allowNet, ["127.0.0.1"], ["all"], [...allowNet, "shop.invalid:443"]])
      expect(await (await open({ allowNet: allowed })).say(ask(address))).toBe("the user's");
  });

  test("can serve on a port that the user's server holds", async () => {
    const { port } = await usersServer();
    const { run, say } = await open({});
    const serve = `require("http").createServer((_, r) => r.end("its own")).listen(${port}, () => require("fs").writeFileSync("up", ""))`;
    await run(`node -e '${serve}' & until [ -e up ]; do sleep 0.05; done`, { leavesRunning: true });
    expect(await say(ask(`localhost:${port}`))).toBe("its own");
  });

  test("in place, keeps .git read-only and secrets blank, and moves out a protected file that appears", async () => {
    const project = new ScratchProject({ "a.txt": "" }).commit().write({ "config/prod.env": "token" });
    const [made, notices] = [["specproof.yaml", ".mcp.json", ".vscode/tasks.json"], []];
    const { say, close } = await open({ project, inPlace: true, onNotice: (notice) => notices.push(notice) });
    const output = await say(`mkdir .vscode; touch report .git/made ${made.join(" ")}; cat config/prod.env`);
    await close();
    expect(output).not.toContain("token");
    expect([...made, ".git/made", "report"].filter((file) => project.exists(file))).toEqual(["report"]);
    expect(notices.filter((notice) => notice.includes("was moved to"))).toHaveLength(made.length);
  });
});

test("on this machine's network, no verdict is given while the project's port is held", async () => {
  const server = await usersServer();
  const calls = { "test/a.test.js": `fetch("http://localhost:${server.port}/")` };
  const clear = async (files, more) => {
    const { root } = new ScratchProject(files);
    return clearNetwork(await placeOf({ root, folder: root, sandbox: false, ...more }));
  };
  const serves = { ...calls, "server.js": `app.listen(${server.port});` };
  await expect(clear(serves)).rejects.toThrow(`port ${server.port}`);
  await clear(calls);
  await clear(serves, { allowNet: [`localhost:${server.port}`] });
  expect(server.calls).toBe(0);
});

test("each allowed name gets an address of its own inside", () => {
  expect(planRoutes(["db.example:5432", "API.example:443", "db.example:5432", "10.0.0.5:6379"])).toEqual([
    { host: "db.example", port: 5432, inside: "127.1.0.1" },
    { host: "api.example", port: 443, inside: "127.1.0.2" },
    { host: "10.0.0.5", port: 6379, inside: "10.0.0.5" },
  ]);
});

test("a toolchain is shown whole, and a folder of programs beside other things is shown alone", () => {
  const files = [
    "sdk/node/{bin,lib}",
    ".cargo/{bin,registry}",
    ".local/{bin,lib,share}",
    "work/{bin,lib,.git}",
    "tools/x/{bin,lib}",
  ];
  const expand = (text) =>
    /\{(.*)\}/
      .exec(text)[1]
      .split(",")
      .map((name) => [text.replace(/\{.*/, `${name}/x`), ""]);
  const home = stubHome(Object.fromEntries(files.flatMap(expand)));
  fs.symlinkSync(home.path("tools/x/bin/x"), home.path(".local/bin/linked"));
  const PATH = ["sdk/node/bin", ".cargo/bin", ".local/bin", "work/bin", "."].map((name) => home.path(name)).join(":");
  expect(toolchainReads({ PATH }).map((file) => file.slice(home.root.length + 1))).toEqual([
    ...["sdk/node", ".cargo/bin", ".local/bin", ".local/lib", "tools/x", "tools/x/bin/x", "work/bin"],
  ]);
});

test("only toolchain variables, and those asked for, reach a project's code", () => {
  const secrets = { STRIPE: "x", CARGO_REGISTRY_TOKEN: "x", PIP_INDEX_URL: "https://me:pw@example.invalid" };
  const kept = { PATH: "/bin", GOPATH: "/go", DATABASE_URL: "postgres://me:pw@localhost" };
  expect(scrubEnvironment({ ...secrets, ...kept }, ["DATABASE_URL"])).toEqual(kept);
});
