import { addCheckCommand } from "../commands/check.js";
import { runProgram } from "../run-program.js";

void runProgram([addCheckCommand]);
