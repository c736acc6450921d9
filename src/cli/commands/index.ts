import type { Command } from "commander";
import { addAnswerCommand } from "./answer.js";
import { addCheckCommand } from "./check.js";
import { addSchemaCommand } from "./schema.js";

/** In the order of the help. A command imports its action only when it runs, which keeps every start quick. */
export const commands: ((program: Command) => void)[] = [addAnswerCommand, addCheckCommand, addSchemaCommand];
