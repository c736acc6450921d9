import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { Client, Connection } from "@temporalio/client";
import { afterAll, vi } from "vitest";
import { ScratchProject } from "../kit/scratch-project.js";
import { freePort } from "./start-servers.js";

const program = process.env.TEMPORAL_CLI || "temporal";

const endings: (() => Promise<void>)[] = [];
afterAll(() => Promise.all(endings.map((end) => end())));

/** A real development server on loopback, which keeps its state in a file. It lasts as long as the test file. */
export async function startTemporal() {
  const [port, database] = [await freePort(), new ScratchProject().path("temporal.db")];
  const address = `127.0.0.1:${port}`;
  const args = [
    "server",
    "start-dev",
    "--headless",
    "--ip",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--db-filename",
    database,
  ];
  const connection = Connection.lazy({ address });
  endings.push(() => connection.close());

  async function start() {
    const child = spawn(program, args, { stdio: "ignore" });
    await once(child, "spawn").catch(() => {
      throw new Error(`${program} does not start: install temporalio-cli, or name it in TEMPORAL_CLI`);
    });
    const closed = once(child, "close");
    const kill = async () => void (child.kill("SIGKILL") && (await closed));
    endings.push(kill);
    const ask = () => connection.workflowService.describeNamespace({ namespace: "default" });
    await vi.waitFor(ask, { timeout: 60_000, interval: 200 });
    return kill;
  }

  let kill = await start();
  const client = new Client({ connection });
  return {
    address,
    async restart() {
      await kill();
      kill = await start();
    },
    /** As its command saves them. */
    async histories(queue: string) {
      const found = [];
      for await (const { workflowId, taskQueue } of client.workflow.list()) {
        if (taskQueue !== queue) continue;
        const show = ["workflow", "show", "--address", address, "--workflow-id", workflowId, "--output", "json"];
        found.push(JSON.parse(execFileSync(program, show, { encoding: "utf8" })));
      }
      return found;
    },
  };
}
