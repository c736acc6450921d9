import { addCheckCommand } from "../commands/verify.js";
import { runProgram } from "../run-program.js";

void runProgram([addCheckCommand]);
