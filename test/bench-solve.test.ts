import { spawnSync } from "node:child_process";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";

const script = path.resolve(import.meta.dirname, "../bench/solve/solve.mjs");
const problem = {
  task_id: "own/1",
  prompt: "def double(n):\n",
  entry_point: "double",
  test: "def check(candidate):\n    assert candidate(1) == 2\n    assert candidate(2) == 4\n",
};
const line = (more = {}) => `${JSON.stringify({ ...problem, ...more })}\n`;

test.each([
  ["is missing", undefined, "it does not exist"],
  ["is empty", "\n", "it holds no problem"],
  ["is compressed", gzipSync(line()), "line 1 is not a JSON object"],
  ["lacks a field", `${line()}\n${line({ test: undefined })}`, 'line 3 has no text under "test"'],
  ["has a test that is not Python", line({ test: "def check(" }), "the test of own/1 is not Python"],
  ["has a test with no check", line({ test: "pass" }), "the test of own/1 defines no check(candidate)"],
  ["is skipped to its end", `\uFEFF${line().trim()}\r\n`, "leave none of the 1 problems"],
])("a problems file that %s is refused in one line", (_, content, words) => {
  const project = new ScratchProject(content === undefined ? {} : { "problems.jsonl": content });
  const args = [script, project.path("problems.jsonl"), "--skip", "1"];
  const { status, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect([status, stderr.trim().split("\n")]).toEqual([2, [expect.stringContaining(words)]]);
});
