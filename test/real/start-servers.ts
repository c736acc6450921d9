import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { ScratchProject } from "../kit/scratch-project.js";
import { tinyGguf } from "./tiny-gguf.js";

type Manner = Parameters<typeof tinyGguf>[0];

const llamaServer = process.env.LLAMA_SERVER || "llama-server";
const ollama = process.env.OLLAMA || "ollama";

export const windowTokens = 4096;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** In a process group of its own, so that a kill also takes the runner that Ollama starts. */
async function start(program: string, args: string[], env: NodeJS.ProcessEnv, url: string) {
  const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  await once(child, "spawn").catch(() => {
    throw new Error(`${program} does not start: put it on the PATH, or name it in LLAMA_SERVER or OLLAMA`);
  });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  const kill = () => {
    if (!child.killed && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    child.kill("SIGKILL");
  };
  onTestFinished(kill);
  while (!(await fetch(`${url}/v1/models`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${program} ended:\n${log}`);
    await sleep(100);
  }
  return { url, kill };
}

/** Four slots that share one window. */
export async function startLlamaServer(manner: Manner, ...more: string[]) {
  const folder = new ScratchProject({ "tiny.gguf": tinyGguf(manner) });
  const port = await freePort();
  const flags = `--host 127.0.0.1 --port ${port} --alias tiny --ctx-size ${windowTokens} --parallel 4 --kv-unified --threads 1`;
  return start(
    llamaServer,
    ["--model", folder.path("tiny.gguf"), ...flags.split(" "), ...more],
    process.env,
    `http://127.0.0.1:${port}`,
  );
}

/** Ollama takes tools only for a model whose template shows them. */
export const toolsTemplate =
  "{{ .Tools }}{{ range .Messages }}{{ .Content }}{{ if .ToolCalls }}<call>{{ range .ToolCalls }}{{ .Function.Arguments }}{{ end }}{{ end }}{{ end }}";

export async function startOllama(manner: Manner, template = "{{ .System }}\n{{ .Prompt }}\n") {
  const Modelfile = `FROM ./tiny.gguf\nPARAMETER num_thread 1\nTEMPLATE """${template}"""\n`;
  const folder = new ScratchProject({ "tiny.gguf": tinyGguf(manner), Modelfile });
  const host = `127.0.0.1:${await freePort()}`;
  const env = {
    ...process.env,
    HOME: folder.root,
    OLLAMA_HOST: host,
    OLLAMA_MODELS: folder.path("models"),
    OLLAMA_NO_CLOUD: "1",
    OLLAMA_CONTEXT_LENGTH: String(windowTokens),
  };
  const server = await start(ollama, ["serve"], env, `http://${host}`);
  await promisify(execFile)(ollama, ["create", "tiny"], { env, cwd: folder.root });
  return server;
}
