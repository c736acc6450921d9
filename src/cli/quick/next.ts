import { addNextCommand } from "../commands/next.js";
import { runProgram } from "../run-program.js";

void runProgram([addNextCommand]);
