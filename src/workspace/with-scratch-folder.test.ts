import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { hasSandbox } from "../../test/kit/has-sandbox.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { createScratchFolder } from "./with-scratch-folder.js";

test.runIf(hasSandbox)("a process in another container leaves a live one's folder alone", async () => {
  const outfile = new ScratchProject().path("scratch.cjs");
  buildSync({ entryPoints: ["src/workspace/with-scratch-folder.ts"], outfile, bundle: true, platform: "node" });
  const folder = await createScratchFolder();
  const container = ["--dev-bind", "/", "/", "--unshare-user", "--unshare-pid", "--proc", "/proc"];
  execFileSync("bwrap", [...container, "node", "-e", "require(process.argv[1]).createScratchFolder()", outfile]);
  expect(existsSync(folder)).toBe(true);
});
