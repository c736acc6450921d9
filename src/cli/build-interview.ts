import { confirm, select } from "@clack/prompts";
import type { BuildInterview } from "../actions/build.js";
import { renderProposal } from "./render-build.js";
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
      message: "This folder is empty. Commit which scaffold?",
      options,
      initialValue: guess,
    });
    return typeof chosen === "string" ? chosen : undefined;
  },

  async approve(proposal) {
    process.stdout.write(`\n${wrapLines(renderProposal(proposal), process.stdout.columns || 80)}\n`);
    return (await confirm({ message: "Build to these criteria?" })) === true;
  },
};
