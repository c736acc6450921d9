import { confirm, select } from "@clack/prompts";
import type { BuildInterview } from "../actions/build.js";
import type { Revision } from "../formats/sprint/revision.js";
import { keyboard } from "./keyboard.js";
import { renderProposal, renderRevision } from "./render-build.js";
import type { Watcher } from "./show-progress.js";
import { terminalInterview } from "./terminal-interview.js";
import { wrapLines } from "./wrap-lines.js";

const labels = { node: "Node, tested with node:test", python: "Python, tested with unittest" };

/** Each prompt has the terminal to itself. */
export function buildInterview({ aside }: Pick<Watcher, "aside">): BuildInterview {
  return {
    chooseSpec: (specs) => aside(() => prompts.chooseSpec(specs)),
    ask: (question) => aside(() => prompts.ask(question)),
    chooseScaffold: (choices, guess) => aside(() => prompts.chooseScaffold(choices, guess)),
    approve: (proposal) => aside(() => prompts.approve(proposal)),
  };
}

const prompts: BuildInterview = {
  ...terminalInterview,

  async chooseScaffold(choices, guess) {
    const options = choices.map((value) => ({ value, label: labels[value] }));
    const chosen = await select({
      input: keyboard(),
      message: "This folder is empty. Commit which scaffold?",
      options,
      initialValue: guess,
    });
    return typeof chosen === "string" ? chosen : undefined;
  },

  approve: (proposal) => approve(renderProposal(proposal), "Build to these criteria?"),
};

export const approveRevision = (revision: Revision): Promise<boolean> =>
  approve(renderRevision(revision), "Revise so?");

async function approve(shown: string, message: string): Promise<boolean> {
  process.stdout.write(`\n${wrapLines(shown, process.stdout.columns || 80)}\n`);
  return (await confirm({ input: keyboard(), message })) === true;
}
