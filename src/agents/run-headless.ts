import { writeFileSync } from "node:fs";
import path from "node:path";
import { withScratchFolder } from "../workspace/with-scratch-folder.js";
import { keptCharacters, type Turn, type TurnEnd } from "./turn.js";
import { withAgentProcess } from "./with-agent-process.js";

/** The prompt goes to stdin, unless an argument is `{prompt}` or `{promptFile}`. Stdout is the final message. */
export function runHeadless(turn: Turn): Promise<TurnEnd> {
  return withScratchFolder((scratch) => {
    const file = path.join(scratch, "prompt.md");
    writeFileSync(file, turn.prompt);
    const slots = new Map([
      ["{prompt}", turn.prompt],
      ["{promptFile}", file],
    ]);
    const argv = turn.argv.map((word) => slots.get(word) ?? word);
    return withAgentProcess({ ...turn, argv }, async ({ stdin, stdout, ended }) => {
      let text = "";
      stdout.setEncoding("utf8").on("data", (chunk: string) => {
        text += chunk;
        if (text.length > 2 * keptCharacters) text = text.slice(-keptCharacters);
      });
      stdin.end(turn.argv.some((word) => slots.has(word)) ? "" : turn.prompt);
      const { exitCode, stderr } = await ended;
      if (exitCode === 0) return { text };
      const how = exitCode === null ? "it was killed" : `exit code ${exitCode}`;
      return { text, crash: [how, stderr, text.slice(-2000).trim()].filter(Boolean).join("\n") };
    });
  });
}
