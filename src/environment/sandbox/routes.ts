import { existsSync, readFileSync } from "node:fs";
import { connect, isIP, type Socket } from "node:net";
import { error, Refusal } from "../../formats/diagnostic.js";
import { isLoopback, readNetworkAddress } from "../../formats/settings/network-address.js";
import type { Supervisor } from "./supervise.js";

/** One way out of a sandbox's own network: whoever calls `inside` on `port` is put through to `host`. */
export interface Route {
  host: string;
  port: number;
  /** For a name, an address of the loopback that stands for it. Else the host's own address. */
  inside: string;
}

/** The web, and the servers that an environment would otherwise start itself. */
const usualPorts = [80, 443, 3306, 5432, 6379];

export function planRoutes(addresses: readonly string[]): Route[] {
  const allowed = addresses.flatMap((address) => readNetworkAddress(address) ?? []);
  const names = [...new Set(allowed.map(({ host }) => host))];
  const routes = allowed.flatMap(({ host, port }) => {
    const index = names.indexOf(host) + 1;
    const inside = host === "localhost" ? "127.0.0.1" : isIP(host) ? host : `127.1.${index >> 8}.${index & 255}`;
    const ports = port ? [port] : isLoopback(host) ? listeningPorts() : usualPorts;
    return ports.map((one): Route => ({ host, port: one, inside }));
  });
  return [...new Map(routes.map((route) => [`${route.inside} ${route.port}`, route])).values()];
}

function listeningPorts(): number[] {
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(existsSync).map((file) => readFileSync(file, "utf8"));
  const listeners = tables.join("").matchAll(/^ *\d+: \w+:(\w{4}) \S+ 0A /gm);
  return [...listeners].map(([, hex = ""]) => Number.parseInt(hex, 16));
}

/** Opens a route, and gives the function that shuts it. */
export async function forward(route: Route, listen: Supervisor["listen"]): Promise<() => Promise<void>> {
  const { host, port, inside } = route;
  const server = await listen(inside, port);
  if (typeof server === "string") {
    const message = `${host}:${port} cannot be opened from the sandbox (${server})`;
    throw new Refusal(error("address_not_opened", message, { fix: "give --allow-net the host's name, or `all`" }));
  }
  const sockets = new Set<Socket>();
  server.on("connection", (caller) => {
    const called = connect({ host, port, allowHalfOpen: true, noDelay: true });
    caller.allowHalfOpen = true;
    for (const [from, to] of [[caller, called] as const, [called, caller] as const]) {
      sockets.add(from);
      from.on("error", () => to.destroy()).on("close", () => sockets.delete(from));
      from.pipe(to);
    }
  });
  return async () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}
