import { confirm, select } from "@clack/prompts";
import type { BuildInterview } from "../actions/build.js";
import { renderProposal } from "./render-build.js";
import { terminalInterview } from "./terminal-interview.js";

const labels = { node: "Node, tested with node:test", python: "Python, tested with unittest" };

export const buildInterview: BuildInterview = {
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
    process.stdout.write(`\n${renderProposal(proposal)}\n`);
    return (await confirm({ message: "Build to these criteria?" })) === true;
  },
};
