import { addNextCommand } from "../commands/missions.js";
import { runProgram } from "../run-program.js";

void runProgram([addNextCommand]);
