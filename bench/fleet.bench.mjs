import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cli } from "./create-project.mjs";
import { range } from "./documents.mjs";
import { serveScript } from "./serve-script.mjs";
import { slowModel, writeSprints } from "./write-sprints.mjs";

const temporal = process.env.TEMPORAL_CLI || "temporal";

/** Each worker has a clone, a cache and a model of its own, with one slot. Workers are up before the clock starts. */
export async function measure(project) {
  if (spawnSync(temporal, ["--version"]).error) return [{ skipped: "it needs temporal on the PATH, or TEMPORAL_CLI" }];
  const specOn = (workers) => `spec-20260102-workers-${workers}`;
  const beside = (name) => path.resolve(project.root, "..", name);
  writeSprints(project, [1, 2].map(specOn));
  project.run("git", "clone", "--quiet", "--bare", ".", beside("remote"));
  project.run("git", "remote", "add", "origin", beside("remote"));

  const closers = [];
  function start(program, args, options) {
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"], ...options });
    const closed = once(child, "close");
    closers.push(() => child.kill("SIGKILL") && closed);
    return child.stderr.resume();
  }

  async function timeOn(workers, address) {
    const flags = ["--temporal", address, "--task-queue", `${workers}`];
    for (const n of range(workers)) {
      const [cwd, model] = [beside(`worker-${workers}-${n}`), await serveScript(slowModel)];
      closers.push(model.close);
      project.run("git", "clone", "--quiet", beside("remote"), cwd);
      const env = { ...process.env, XDG_CACHE_HOME: `${cwd}-cache` };
      const log = start(process.execPath, [cli, "worker", ...flags, ...model.flags, "--concurrency", "1"], {
        cwd,
        env,
      });
      const [line] = await once(log, "data");
      if (!line.includes("Waiting")) throw new Error(`a worker did not start: ${line}`);
    }
    return (await project.start("run", specOn(workers), "--strict", ...flags)).seconds;
  }

  try {
    const port = await freePort();
    const address = `127.0.0.1:${port}`;
    start(temporal, ["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", `${port}`]);
    const isUp = () => spawnSync(temporal, ["workflow", "count", "--address", address]).status === 0;
    for (let tries = 0; tries < 60 && !isUp(); tries++) await sleep(500);
    // Two workers go first, so that any cache favours the one.
    const [two, one] = [await timeOn(2, address), await timeOn(1, address)];
    const detail = `${two.toFixed(0)} s against ${one.toFixed(0)} s`;
    return [{ label: "eight sprints on two workers, against one", ratio: two / one, atMost: 0.65, detail }];
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}
