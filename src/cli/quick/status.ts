import { addStatusCommand } from "../commands/runs.js";
import { runProgram } from "../run-program.js";

void runProgram([addStatusCommand]);
