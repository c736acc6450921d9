import type { Environment } from "./environment.js";

interface Socket {
  ports: [own: number, other: number];
  listens: boolean;
}

/**
 * Gives a way to ask whether a new server has had a connection since now, in an environment with a network of its own.
 * The kernel lists a connection for a minute after it has closed. Ports that listen already are the services'.
 */
export async function watchConnections({ exec }: Pick<Environment, "exec">): Promise<() => Promise<boolean>> {
  const look = async (): Promise<Socket[]> =>
    readSockets((await exec("cat /proc/net/tcp /proc/net/tcp6", { timeoutSeconds: 10 })).output);
  const before = await look();
  const known = new Set(before.flatMap(({ ports: [own], listens }) => (listens ? own : [])));
  return async () => (await look()).some(({ ports, listens }) => !listens && !ports.some((port) => known.has(port)));
}

function readSockets(table: string): Socket[] {
  return [...table.matchAll(/^ *\d+: \w+:(\w{4}) \w+:(\w{4}) (\w\w) /gm)].map(([, own, other, state]) => ({
    ports: [Number(`0x${own}`), Number(`0x${other}`)],
    listens: state === "0A",
  }));
}
