import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { bin, type ScratchProject } from "./scratch-project.js";

/** The built `ui` command, serving a project until the test ends, and the address that it printed. */
export async function startBoard(project: ScratchProject, ...flags: string[]) {
  const child = spawn(process.execPath, [bin, "ui", ...flags], {
    cwd: project.root,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const [printed] = await once(child.stdout, "data");
  return { child, url: new URL(String(printed).split("\n")[0]) };
}
