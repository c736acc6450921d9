import { addHookCommand } from "../commands/hook.js";
import { runProgram } from "../run-program.js";

void runProgram([addHookCommand]);
