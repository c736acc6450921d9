import { copyFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import * as z from "zod";
import { withEnvironment } from "../../environment/environment.js";
import type { Answers } from "../../journal/events.js";
import { languageOf } from "../../languages/index.js";
import { packageFile } from "../../workspace/package-file.js";
import { readBytes } from "../../workspace/read-text.js";
import type { GateRunOptions } from "../gates/gate.js";
import type { Example } from "./find-examples.js";

const timeoutSeconds = 30;
const longestResult = 300;
const line = z.tuple([z.string(), z.nullable(z.string())]);

/**
 * What the file's functions return for these calls, which no test's mocks surround. One that throws, hangs or varies has no result.
 * A stated result is put as the code's own would be, and dropped where the call could not be tried.
 */
export async function answerCalls(
  folder: string,
  file: string,
  calls: Example[],
  options: GateRunOptions,
): Promise<Answers> {
  const expressions = calls.flatMap(({ call, stated }) => (stated === undefined ? call : [call, stated]));
  const results = await evaluate(folder, file, expressions, options);
  const resultOf = (expression = ""): string | undefined => results.get(expression)?.slice(0, longestResult);
  return calls.map(({ call, stated }) => ({
    call,
    result: resultOf(call),
    stated: results.has(call) ? resultOf(stated) : undefined,
  }));
}

/** An expression that throws has the result null. */
function evaluate(folder: string, file: string, expressions: string[], options: GateRunOptions) {
  return withEnvironment({ ...options, folder, sealed: true }, async ({ scratch, exec }) => {
    const caller = languageOf(file)?.caller;
    if (caller && expressions.length > 0) {
      const [script = "", ...files] = [caller.asset, "calls.json", "results"].map((name) => path.join(scratch, name));
      copyFileSync(packageFile(`assets/runners/${caller.asset}`), script);
      writeFileSync(path.join(scratch, "calls.json"), JSON.stringify(expressions));
      const command = quote([caller.program, script, path.join(folder, file), ...files]);
      await exec(command, { timeoutSeconds });
    }
    return new Map((readBytes(scratch, "results")?.toString() ?? "").split("\n").flatMap(readLine));
  });
}

function readLine(text: string): z.infer<typeof line>[] {
  try {
    return [line.parse(JSON.parse(text))];
  } catch {
    // The last line is empty, or was cut off with its process.
    return [];
  }
}
