import { once } from "node:events";
import net from "node:net";
import { error, Refusal } from "../../formats/diagnostic.js";
import type { KindName } from "../../formats/settings/needs-schema.js";
import { tryGit } from "../../workspace/git.js";
import { errorCode } from "../../workspace/project-path.js";
import type { Address } from "./find-addresses.js";
import { kinds } from "./index.js";

const sources = ["*.py", "*.go", "*.rs", "*.[jt]s", "*.[cm][jt]s", "*.ini", "*.toml", "*package.json", "*Makefile"];

/** The usual ports that we hold, each with the sockets of the servers that want it. */
const lent = new Map<number, { sockets: string[]; listeners: net.Server[] }>();

/**
 * The ports of a service on this machine's own network: a free one, to which the settings are pointed, and the usual
 * one too where the code goes there whatever they say.
 */
export async function choosePorts(
  kind: KindName,
  usualPort: number,
  { settings, commands }: { settings: Address[]; commands: string[] },
  root: string,
): Promise<number[]> {
  const free = await tryPort(0, "127.0.0.1");
  if (free === undefined) throw new Refusal(error("no_free_port", "this machine has no free port"));
  const fixedCommand = commands.find((command) => new RegExp(`(?<!\\d)${usualPort}(?!\\d)`).test(command));
  const fixedAt = fixedCommand ? `\`${fixedCommand}\`` : await findFixedAddress(root, usualPort);
  if (fixedAt === undefined && settings.some(({ movable }) => movable)) return [free];
  if (lent.has(usualPort)) return [free, usualPort];
  if ((await tryPort(usualPort, "127.0.0.1")) && (await tryPort(usualPort, "::1"))) return [free, usualPort];
  const why = fixedAt === undefined ? "no setting moves it" : `${fixedAt} names it`;
  const message = `the project expects ${kinds[kind].title} on port ${usualPort} and ${why}, but another program holds that port, and the tests would call it`;
  const fix = `stop that program, or read the address from a variable that \`env\` in specproof.yaml sets, or let the tests use it with --allow-net localhost:${usualPort}`;
  throw new Refusal(error("port_in_use", message, { fix }));
}

/**
 * Leads a usual port to a server's socket, until the returned function is called. A builder's environment stays open
 * while its work is judged in another, so the latest to ask is the one that answers.
 */
export async function lendPort(port: number, socket: string): Promise<() => void> {
  const held = lent.get(port) ?? { sockets: [], listeners: [] };
  const release = (): void => {
    held.sockets = held.sockets.filter((other) => other !== socket);
    if (held.sockets.length > 0) return;
    lent.delete(port);
    for (const listener of held.listeners) listener.close();
  };
  held.sockets.push(socket);
  if (lent.has(port)) return release;
  lent.set(port, held);
  for (const host of ["127.0.0.1", "::1"]) {
    const listener = net.createServer({ noDelay: true }, (client) => {
      const server = net.connect(held.sockets.at(-1) ?? socket).on("error", () => client.destroy());
      client
        .on("error", () => server.destroy())
        .pipe(server)
        .pipe(client);
    });
    held.listeners.push(listener);
    await once(listener.listen(port, host), "listening").catch((thrown: unknown) => {
      // A machine may have no IPv6.
      if (errorCode(thrown) !== "EADDRINUSE") return;
      release();
      throw new Refusal(error("port_in_use", `another program has just taken port ${port}`, { fix: "stop it" }));
    });
  }
  return release;
}

/** Listens for a moment, since connecting would be a call. Undefined when the port is held. */
function tryPort(port: number, host: string): Promise<number | undefined> {
  return new Promise((resolve) => {
    const server = net.createServer();
    server.on("error", (thrown) => resolve(errorCode(thrown) === "EADDRINUSE" || port === 0 ? undefined : port));
    server.listen(port, host, () => {
      const address = server.address();
      server.close(() => resolve(typeof address === "object" ? address?.port : undefined));
    });
  });
}

/** The file and line of an address in code that is neither a comment nor the default of a variable. */
async function findFixedAddress(root: string, port: number): Promise<string | undefined> {
  const pattern = `(localhost|127\\.0\\.0\\.1):${port}([^0-9]|$)|port["']? *[:=] *["']?${port}([^0-9]|$)`;
  const { stdout } = await tryGit(root, ["grep", "--untracked", "-nIiE", pattern, "--", ...sources]);
  const lines = stdout.toString().split("\n");
  const found = lines.map((line) => /^(.+?:\d+):(.*)/.exec(line) ?? []);
  return found.find(([, , code]) => code && !/env|default|\?[?=]|\|\||^\s*(#|\/\/|\*|;)/i.test(code))?.[1];
}
