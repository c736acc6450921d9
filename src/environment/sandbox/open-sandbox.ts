import { mkdirSync } from "node:fs";
import { totalmem } from "node:os";
import path from "node:path";
import { createScratchFolder, removeFolder } from "../../workspace/with-scratch-folder.js";
import { bubblewrapArguments } from "./bubblewrap.js";
import { forward, planRoutes } from "./routes.js";
import type { Sandbox, SandboxOptions } from "./sandbox.js";
import { supervise } from "./supervise.js";

const halfOfMemoryMb = Math.floor(totalmem() / 2 ** 21);

export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { confined, network, limits: { memoryMb = Math.min(8192, halfOfMemoryMb), processes = 1024 } = {} } = options;
  const ownNetwork = confined && network !== "all";
  const routes = ownNetwork ? planRoutes(network) : [];
  const folder = await createScratchFolder();
  const scratch = path.join(folder, "scratch");
  const endings = [() => removeFolder(folder)];
  const close = async (): Promise<void> => {
    for (const end of endings.splice(0).reverse()) await end();
  };
  try {
    mkdirSync(scratch);
    const writes = [...options.writes, scratch];
    const prefix = confined ? bubblewrapArguments({ ...options, writes }, routes, folder) : [];
    const { listen, ...supervisor } = await supervise(prefix, { memoryMb, processes });
    endings.push(supervisor.close);
    for (const route of routes) endings.push(await forward(route, listen));
    return { ...supervisor, confined, ownNetwork, scratch, close };
  } catch (thrown) {
    await close();
    throw thrown;
  }
}
