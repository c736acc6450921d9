// A few tests are easily met by wrong code. The examples in a task or a docstring are more tests, which nobody runs.
import { copyFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import * as z from "zod/mini";
import { placeOf, withEnvironment } from "../../environment/environment.js";
import { plainLine } from "../../formats/plain-text.js";
import { languageOf } from "../../languages/index.js";
import { parseLine } from "../../runners/parse-line.js";
import { packageFile } from "../../workspace/package-file.js";
import { readBytes } from "../../workspace/read-text.js";
import type { GateRunOptions } from "../gates/gate.js";
import type { Remark } from "../judgement.js";
import { givenExamples, type Written } from "./given-examples.js";

const timeoutSeconds = 30;
/** An expression, and its value. */
const noted = z.tuple([z.string(), z.string()]);

/** A contradiction is a concern and never a fault, since the example may be what is wrong. */
export async function tryExamples(files: Written[], options: GateRunOptions): Promise<Remark[]> {
  const misses: string[] = [];
  for (const written of files) {
    const examples = await givenExamples(written);
    const expressions = examples.flatMap(({ call, stated }) => [call, stated]);
    const values = await evaluate(written, expressions, options);
    for (const example of examples) {
      const [result, stated] = [values.get(example.call), values.get(example.stated)];
      if (!result || !stated || roundedLike(stated, result) === stated) continue;
      const miss = `\`${example.call}\` gives ${plainLine(result, 300)}, but its example says ${stated}`;
      misses.push(plainLine(`${written.file}: ${miss}`, 1000));
    }
  }
  if (misses.length === 0) return [];
  return [{ name: "examples_hold", status: "WARN", evidence: [...misses, "Mend the code or the example."].join("\n") }];
}

/** People cut a long fraction short. */
function roundedLike(stated: string, result: string): string {
  const digits = /^-?\d+\.(\d{2,20})$/.exec(stated)?.[1]?.length;
  return digits === undefined ? result : Number(result).toFixed(digits);
}

/**
 * Equal values are spelled alike. An expression that hangs or varies has none. Nor has one that throws, since it runs
 * with no settings, services or right to write. Only the sandbox can deny it those, so without one nothing is tried.
 */
async function evaluate({ folder, file }: Written, expressions: string[], options: GateRunOptions) {
  const caller = languageOf(file)?.caller;
  const site = { ...options, folder, sealed: true };
  if (!caller || expressions.length === 0 || !(await placeOf(site)).confined) return new Map<string, string>();
  return withEnvironment(site, async ({ scratch, exec }) => {
    const [script, calls] = [path.join(scratch, caller.asset), path.join(scratch, "calls.json")];
    copyFileSync(packageFile(`assets/runners/${caller.asset}`), script);
    writeFileSync(calls, JSON.stringify(expressions));
    const command = [caller.program, script, path.join(folder, file), calls, path.join(scratch, "results")];
    await exec(quote(command), { timeoutSeconds });
    const lines = (readBytes(scratch, "results")?.toString() ?? "").split("\n");
    return new Map(lines.map((line) => parseLine(noted, line)).filter((pair) => pair !== undefined));
  });
}
