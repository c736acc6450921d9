import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { feature, spec, specFile } from "./kit/documents.js";
import { bin, ScratchProject } from "./kit/scratch-project.js";

const recorder = {
  "../register.mjs": `import { register } from "node:module"; register("./record.mjs", import.meta.url);`,
  "../record.mjs": `import { appendFileSync } from "node:fs";
export function load(url, context, next) {
  appendFileSync(new URL("./loaded.txt", import.meta.url), url + "\\n");
  return next(url, context);
}`,
};

const light = ["commander", "jsonc-parser", "shell-quote", "ulid", "yaml", "zod"];

test.each(["status", "next", "check", "hook start", "hook stop"])("%s loads nothing heavy", async (command) => {
  const project = new ScratchProject({ [specFile]: spec([feature(1)]) }).commit();
  await project.write(recorder).shell("new", "Hours");
  const options = { cwd: project.root, env: { ...process.env, ...project.env }, input: '{"session_id":"a"}' };
  execFileSync(process.execPath, [bin, "hook", "start"], options);

  execFileSync(process.execPath, ["--import", "../register.mjs", bin, ...command.split(" ")], options);

  const urls = readFileSync(project.path("../loaded.txt"), "utf8").trim().split("\n");
  const texts = urls.filter((url) => url.startsWith("file:")).map((url) => readFileSync(fileURLToPath(url), "utf8"));
  // The bundler heads each module of a chunk with its path.
  const paths = [...urls, ...texts.flatMap((text) => text.match(/^\/\/ \S+$/gm) ?? [])];
  const packages = new Set(paths.flatMap((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  expect(packages).toContain("commander");
  expect([...packages].filter((name) => !light.includes(name))).toEqual([]);
  expect(urls.filter((url) => /^node:https?$/.test(url))).toEqual([]);
  expect(texts.join("").length).toBeLessThan(1_200_000);
});
