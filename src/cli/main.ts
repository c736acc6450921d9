#!/usr/bin/env node
import { commands } from "./commands/index.js";
import { runProgram } from "./run-program.js";

await runProgram(commands);
