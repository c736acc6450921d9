import type { Command } from "commander";

/** In the order of the help. A command imports its action only when it runs, which keeps every start quick. */
export const commands: ((program: Command) => void)[] = [];
