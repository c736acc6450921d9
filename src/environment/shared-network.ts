import { createServer } from "node:net";
import pLimit from "p-limit";
import { error, Refusal } from "../formats/diagnostic.js";
import { readNetworkAddress } from "../formats/settings/network-address.js";
import { tryGit } from "../workspace/git.js";
import { errorCode } from "../workspace/project-path.js";
import type { Place } from "./provision.js";
import type { Sandbox } from "./sandbox/sandbox.js";

const oneAtATime = pLimit(1);
const onThisNetwork = new Set<Sandbox>();

/** Gives the function by which the sandbox leaves again. */
export function joinSharedNetwork(sandbox: Sandbox): () => void {
  onThisNetwork.add(sandbox);
  return () => void onThisNetwork.delete(sandbox);
}

/** Whether two runs cannot meet at a port or an allowed address. */
export function runsApart({ ownNetwork, allowNet = [] }: Place): boolean {
  return ownNetwork && allowNet.length === 0;
}

/** Runs that could meet go one at a time. */
export function inTurn<T>(place: Place, work: () => Promise<T>): Promise<T> {
  return runsApart(place) ? work() : oneAtATime(work);
}

/** Before a judged run on this machine's network: no other server, a builder's or the user's, may answer its tests. */
export async function clearNetwork(place: Place): Promise<void> {
  if (place.ownNetwork) return;
  for (const sandbox of onThisNetwork) await sandbox.endLeftovers();
  const allowed = place.allowNet?.map((address) => readNetworkAddress(address)?.port);
  for (const port of await listServedPorts(place.folder)) {
    if (allowed?.includes(port) || !(await isHeld(port))) continue;
    const message = `something already listens on port ${port}, and would answer the tests in place of their own server`;
    const fix = `stop it, and run this again. If the tests are meant to call it, add --allow-net localhost:${port}`;
    throw new Refusal(error("port_in_use", message, { fix }));
  }
}

const callers = ["*test*", "*spec*", "*e2e*", "*cypress*", "*playwright*", ":!*.md", ":!*lock*"];

/** The ports that the tests call, and on which the project's own code or its browser tests start a server. */
async function listServedPorts(folder: string): Promise<number[]> {
  const find = async (pattern: string, paths: string[]): Promise<Set<number>> => {
    // Not by the copy's own repository, whose settings its tests can write.
    const { stdout } = await tryGit(folder, [
      ...["--git-dir=/dev/null", "grep", "--no-index", "--exclude-standard", "-Iioh", "-E", "-e", pattern],
      ...["--", ...paths, ":!*node_modules/*"],
    ]);
    return new Set(stdout.toString().match(/\d+$/gm)?.map(Number));
  };
  const address = "(http|ws)s?://(localhost|127\\.0\\.0\\.1):[0-9]{2,5}";
  const [called, ofBrowser] = await Promise.all([
    find(address, callers),
    find(`${address}|port: *[0-9]{2,5}`, ["*playwright.config.*"]),
  ]);
  if (called.size === 0) return [...ofBrowser];
  const served = await find(`(listen[a-z]*|port)[^0-9a-z]{1,8}(${[...called].join("|")})\\b`, [".", ":!*.md"]);
  return [...new Set([...served, ...ofBrowser])];
}

/** Found by listening, so that whatever holds it is never called. */
async function isHeld(port: number): Promise<boolean> {
  for (const host of ["127.0.0.1", "::1", "::"]) {
    const code = await new Promise((resolve) => {
      const server = createServer().on("error", (thrown) => resolve(errorCode(thrown)));
      server.listen(port, host, () => server.close(() => resolve(undefined)));
    });
    if (code === "EADDRINUSE") return true;
  }
  return false;
}
