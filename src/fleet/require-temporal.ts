import { createRequire } from "node:module";
import { error, Refusal } from "../formats/diagnostic.js";
import { installCommand } from "../models/embedded/install-command.js";
import { packageFile } from "../workspace/package-file.js";

const peers = ["activity", "client", "envconfig", "worker", "workflow"].map((name) => `@temporalio/${name}`);

/** Call it before importing any other file of this folder. */
export function requireTemporal(): void {
  try {
    for (const peer of peers) createRequire(packageFile("package.json")).resolve(peer);
  } catch {
    const fix = `add them: ${installCommand(packageFile("."), peers.join(" "))}`;
    throw new Refusal(error("no_temporal", "a fleet needs Temporal's packages, which are not installed", { fix }));
  }
}
