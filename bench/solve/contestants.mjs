// Each contestant gets a folder with the stub and the visible tests, and the same task. It leaves its answer in
// solution.py, and resolves to what it claims of that. None is shown the tests before they fail.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Agent, fetch } from "undici";
import { cli } from "../create-project.mjs";
import { planOf, stepOf } from "../documents.mjs";
import { testCommand } from "./open-bench.mjs";

const taskOf = ({ entry_point }) => `Implement the function ${entry_point} in solution.py, as its docstring describes.`;
const patient = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

/** The reply is read as kindly as it can be: its first block that defines the function, put after the stub. */
async function bare({ problem, folder, url, model }, temperature = 0) {
  const content = `${taskOf(problem)} Reply with the code in one code block.\n\n\`\`\`python\n${problem.prompt.trim()}\n\`\`\``;
  const response = await fetch(`${url}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ model, temperature, messages: [{ role: "user", content }] }),
    dispatcher: patient,
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}: ${await response.text()}`);
  const reply = (await response.json()).choices[0].message.content ?? "";
  const blocks = reply.split(/^```.*$/m).filter((_, at) => at % 2 === 1);
  const code = [...blocks, reply].find((text) => text.includes(`def ${problem.entry_point}(`));
  writeFileSync(path.join(folder, "solution.py"), `${problem.prompt}\n${code ?? ""}`);
  return { claimed: code !== undefined };
}

/** One more bare request, for a problem whose earlier ones failed the visible tests. */
const repeated = (setting) => bare(setting, 0.8);

/** aider exits with 0 whatever became of the tests, so it claims success when they pass in its folder. */
async function aider({ problem, folder, url, model, bench }) {
  const name = `openai/${model}`;
  // Without facts about its model, aider would download a price list.
  writeFileSync(path.join(folder, ".aider.model.metadata.json"), JSON.stringify({ [name]: { mode: "chat" } }));
  const flags = [
    ["--model", name, "--openai-api-base", url, "--openai-api-key", "none", "--edit-format", "whole"],
    [
      "--auto-test",
      "--test-cmd",
      `timeout 60 ${testCommand}`,
      "--message",
      taskOf(problem),
      "--yes-always",
      "--no-git",
    ],
    ["--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-show-model-warnings", "--no-detect-urls"],
    ["--no-stream", "--no-pretty", "--no-suggest-shell-commands", "--timeout", "3600"],
    // A summary of the chat would be one more request, and no attempt.
    ["--max-chat-history-tokens", "1000000"],
  ];
  const env = { LITELLM_LOCAL_MODEL_COST_MAP: "True" };
  const { ok, stdout, stderr } = await bench.run(folder, ["aider", ...flags.flat(), "solution.py"], { env });
  if (!ok) throw new Error(`aider failed\n${stdout}${stderr}`);
  return { claimed: await bench.passes(readFileSync(path.join(folder, "solution.py"), "utf8"), problem.visible) };
}

async function specproof({ problem, folder, url, model, bench, attempts }) {
  const step = stepOf(1, {
    description: `Implement ${problem.entry_point}`,
    prompt: taskOf(problem),
    file_output: "solution.py",
    validation: { type: "syntax_check" },
    max_retries: attempts - 1,
  });
  const plan = { ...planOf("plan_solve", [step]), context: { objective: "Complete solution.py." } };
  writeFileSync(path.join(folder, "plan.json"), JSON.stringify(plan));
  writeFileSync(path.join(folder, "specproof.yaml"), `gates:\n  test: ${testCommand}\n`);
  const flags = ["--project", folder, "--base-url", url, "--model", model, "--json"];
  const { stdout } = await bench.run(folder, [process.execPath, cli, "run", "plan.json", ...flags]);
  const { verdict, stopped } = JSON.parse(stdout);
  // A run that the server stopped says FAIL, and shows nothing of the model.
  if (!verdict || stopped) throw new Error(`specproof gave no verdict\n${stdout}`);
  return { claimed: verdict === "PASS", doubted: verdict === "DONE_WITH_CONCERNS", first: firstAnswer(folder) };
}

/** The file that specproof made of its first reply, if it made any. */
function firstAnswer(folder) {
  const runs = path.join(folder, ".rstack/runs");
  const run = path.join(runs, readdirSync(runs)[0]);
  const lines = readFileSync(path.join(run, "journal.jsonl"), "utf8").trim().split("\n");
  const { accepted } = lines.map((line) => JSON.parse(line)).find(({ type }) => type === "attempt_ended");
  return accepted ? readFileSync(path.join(run, "blobs", accepted.output), "utf8") : "";
}

export const contestants = { bare, specproof, repeated, aider };
