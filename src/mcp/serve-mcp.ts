import { once } from "node:events";
import { Writable } from "node:stream";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { plainLine } from "../formats/plain-text.js";
import { readPrompt } from "../models/read-prompt.js";
import { packageVersion } from "../workspace/package-file.js";
import type { ServerFlags } from "./define-tool.js";
import { Jobs } from "./jobs.js";

interface ServeOptions {
  flags: ServerFlags;
  /** The longest that a call waits for a job. */
  waitSeconds: number;
  signal: AbortSignal;
}

/** Serves the tools on this process's stdio, until the client leaves or `signal` fires and all work has stopped. */
export async function serveMcp({ flags, waitSeconds, signal }: ServeOptions): Promise<void> {
  const output = reserveStdout();
  // Only now, so that a dependency which prints as it loads is heard on stderr too.
  const { tools } = await import("./tools/index.js");

  const leaving = new AbortController();
  const leave = (): void => leaving.abort();
  const closing = AbortSignal.any([signal, leaving.signal]);
  const jobs = new Jobs(waitSeconds, closing);
  const instructions = readPrompt("mcp/instructions");
  const server = new McpServer({ name: "specproof", version: packageVersion() }, { instructions });
  for (const register of tools) register(server, { flags, jobs });

  server.server.onerror = ({ message }) => console.error(plainLine(message, 300));
  server.server.onclose = leave;
  process.stdin.on("end", leave).on("error", leave);
  process.stdout.on("error", leave);
  await server.connect(new StdioServerTransport(process.stdin, output));

  if (!closing.aborted) await once(closing, "abort");
  // The server stays connected, so that calls under way still get their replies.
  process.stdin.destroy();
  await jobs.allEnded();
}

/** Returns the only way left to stdout. Whatever else is printed goes to stderr, where it cannot break a message. */
function reserveStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return new Writable({ write: (chunk: Buffer, _encoding, done) => void write(chunk, () => done()) });
}
