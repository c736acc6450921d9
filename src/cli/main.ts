import { setFlagsFromString } from "node:v8";
import { runProgram } from "./run-program.js";

// V8 would optimise the parsers' WebAssembly after a few lines, and finish that before exit: seconds, for ruff.
setFlagsFromString("--wasm-tiering-budget=1000000000");

await runProgram();
