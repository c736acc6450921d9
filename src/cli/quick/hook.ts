import { addHookCommand } from "../commands/agents.js";
import { runProgram } from "../run-program.js";

void runProgram([addHookCommand]);
