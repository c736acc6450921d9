import type { Check } from "../../formats/verdict.js";
import type { Evidence } from "../evidence.js";
import { findPlaceholders } from "../source/find-placeholders.js";
import { conclude } from "./conclude.js";

export function noPlaceholders({ changes }: Evidence): Check {
  const found = findPlaceholders(changes);
  const describe = (doubtful: boolean, advice: string) =>
    found
      .filter((one) => one.mayBeMeant === doubtful)
      .map(({ file, line, text }) => ({ file, line, message: `${file}:${line} \`${text}\` ${advice}` }));
  return conclude("no_placeholders", {
    faults: describe(false, "stands in for code; write the code"),
    concerns: describe(true, "may stand in for code; see whether it is meant"),
    otherwise: "the change adds no stub or elision",
  });
}
