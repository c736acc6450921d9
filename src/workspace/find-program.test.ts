import { chmodSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { findProgram, foldersOnPath } from "./find-program.js";

test("a program is an executable file, in a folder that PATH names in full", () => {
  const { root } = new ScratchProject({ "plain/uv": "", "folder/uv/a": "", "relative/uv": "", "real/uv": "" });
  const at = (file: string) => path.join(root, file);
  for (const file of ["relative/uv", "real/uv"]) chmodSync(at(file), 0o755);
  const PATH = [at("plain"), at("folder"), path.relative(".", at("relative")), at("real")].join(path.delimiter);
  expect(findProgram("uv", foldersOnPath({ PATH }))).toBe(at("real/uv"));
});
