import { addStatusCommand } from "../commands/status.js";
import { runProgram } from "../run-program.js";

void runProgram([addStatusCommand]);
