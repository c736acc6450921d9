import { type Finding, type Reading, withFindings } from "../reading.js";
import { shown } from "../rules/suggest-choice.js";
import { readSpec } from "./read-spec.js";
import type { Spec } from "./spec-schema.js";

/** `project` in bober.config.json. Empty when there is no such file. */
export type ProjectConfig = Record<string, unknown>;

/** readSpec, with the rules that tie a spec to its project: its file's name, its mode and its preset. */
export function readStoredSpec(text: string, file: string, config: ProjectConfig): Reading<Spec> {
  const reading = readSpec(text, file);
  const spec = reading.value;
  return spec ? withFindings(reading, [...checkName(spec, file), ...checkConfig(spec, config)], spec) : reading;
}

function checkName({ specId }: Spec, file: string): Finding[] {
  const name = /(?:^|\/)\.bober\/specs\/([^/]+)\.json$/.exec(file)?.[1];
  if (name === undefined || name.normalize() === specId.normalize()) return [];
  const message = `the file is not named after its specId, ${shown(specId)}`;
  return [{ severity: "warning", code: "misnamed_file", path: ["specId"], message, fix: `rename it ${specId}.json` }];
}

function checkConfig(spec: Spec, config: ProjectConfig): Finding[] {
  return (["mode", "preset"] as const).flatMap((key): Finding[] => {
    if (spec[key] === undefined || typeof config[key] !== "string" || spec[key] === config[key]) return [];
    const message = `${key} is ${shown(spec[key])}, but bober.config.json has ${shown(config[key])}`;
    return [{ severity: "warning", code: "config_mismatch", path: [key], message, fix: "make the two agree" }];
  });
}
