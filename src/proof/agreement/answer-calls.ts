import { copyFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import * as z from "zod";
import type { Answers } from "../../journal/events.js";
import { languageOf } from "../../languages/index.js";
import { packageFile } from "../../workspace/package-file.js";
import { readBytes } from "../../workspace/read-text.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import type { GateRunOptions } from "../gates/gate.js";
import { gateEnvironment, runScript } from "../gates/gate-environment.js";

const timeoutSeconds = 30;
const longestResult = 300;
const line = z.tuple([z.string(), z.string()]);

/** What the file's functions return for these calls, run as a gate is. One that throws, hangs or varies has no result. */
export function answerCalls(folder: string, file: string, calls: string[], options: GateRunOptions): Promise<Answers> {
  return withScratchFolder(async (scratch) => {
    const caller = languageOf(file)?.caller;
    if (caller && calls.length > 0) {
      const [script = "", ...files] = [caller.asset, "calls.json", "results"].map((name) => path.join(scratch, name));
      copyFileSync(packageFile(`assets/runners/${caller.asset}`), script);
      writeFileSync(path.join(scratch, "calls.json"), JSON.stringify(calls));
      const command = quote([caller.program, script, path.join(folder, file), ...files]);
      const invocation = { script: command, env: gateEnvironment(folder, options) };
      await runScript(invocation, { folder, scratch, timeoutSeconds }, options);
    }
    const results = new Map((readBytes(scratch, "results")?.toString() ?? "").split("\n").flatMap(readLine));
    return calls.map((call) => ({ call, result: results.get(call)?.slice(0, longestResult) }));
  });
}

function readLine(text: string): [string, string][] {
  try {
    return [line.parse(JSON.parse(text))];
  } catch {
    // The last line is empty, or was cut off with its process.
    return [];
  }
}
