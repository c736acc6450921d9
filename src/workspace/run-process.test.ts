import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { scrubEnvironment } from "../proof/gates/gate-environment.js";
import { runProcess } from "./run-process.js";

const options = { cwd: ".", env: process.env, timeoutSeconds: 60 };

/** A command whose grandchild holds a connection open for as long as it lives. */
async function lingering() {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const connected = once(server, "connection");
  const died = connected.then(([socket]) => new Promise((resolve) => socket.on("close", resolve).resume()));
  const script = `node -e 'require("net").connect(${server.address().port}, "127.0.0.1")' & wait`;
  return { argv: ["sh", "-c", script], connected, died };
}

test("cancelling ends grandchildren too", async () => {
  const { argv, connected, died } = await lingering();
  const controller = new AbortController();
  connected.then(() => controller.abort(new Error("stop")));
  await expect(runProcess(argv, { ...options, signal: controller.signal })).rejects.toThrow("stop");
  await died;
});

test("the group ends when its parent is killed outright", async () => {
  const { argv, connected, died } = await lingering();
  const outfile = new ScratchProject().path("run.cjs");
  buildSync({ entryPoints: ["src/workspace/run-process.ts"], outfile, format: "cjs" });
  const call = `require(${JSON.stringify(outfile)}).runProcess(${JSON.stringify(argv)}, { timeoutSeconds: 60 })`;
  const parent = spawn(process.execPath, ["-e", call]);
  await connected;
  parent.kill("SIGKILL");
  await died;
  expect(parent.killed).toBe(true);
});

test("a command is stopped at its time limit", async () => {
  const result = await runProcess(["sh", "-c", "sleep 600 & wait"], { ...options, timeoutSeconds: 0.1 });
  expect(result).toMatchObject({ timedOut: true, exitCode: null });
});

test("a flood of output keeps its start and its end", async () => {
  const { output } = await runProcess(["sh", "-c", "echo first; seq 500000; echo last >&2"], options);
  expect(output).toMatch(/^first\n.*bytes left out.*last\n$/s);
  expect(output.length).toBeLessThan(70_000);
});

test("only toolchain variables, and those asked for, reach a gate", () => {
  const secrets = { STRIPE: "x", CARGO_REGISTRY_TOKEN: "x", PIP_INDEX_URL: "https://me:pw@example.invalid" };
  const kept = { PATH: "/bin", GOPATH: "/go", DATABASE_URL: "postgres://me:pw@localhost" };
  expect(scrubEnvironment({ ...secrets, ...kept }, ["DATABASE_URL"])).toEqual(kept);
});
