import { parseDocument } from "yaml";
import type * as z from "zod";
import { type Diagnostic, error, Refusal, warning } from "../diagnostic.js";
import { isRecord } from "../json/is-record.js";
import type { Path, Reading } from "../reading.js";
import { nearMiss } from "../rules/suggest-choice.js";
import { parseYaml } from "../yaml/parse-yaml.js";
import {
  gateSchema,
  gatesSchema,
  roleSchema,
  type SettingsFile,
  settingsSchema,
  settingsVersion,
} from "./settings-schema.js";

export type { SettingsFile };

type Locate = Reading<unknown>["locate"];

/** Reads specproof.yaml or the user's config.yaml. Which of its fields are trusted is for the caller to say. */
export function readSettings(text: string, file: string): Reading<SettingsFile> {
  const { value, diagnostics, locate } = parseYaml(text, file);
  if (value === undefined) return { value, diagnostics, locate };
  if (isRecord(value) && Number(value.version) > settingsVersion) {
    const message = `these settings are of version ${value.version}, and this specproof reads version ${settingsVersion}`;
    const tooNew = error("newer_version", message, { ...locate(["version"]), fix: "update specproof" });
    return { value: undefined, diagnostics: [tooNew], locate };
  }
  const known = knownFields(value ?? {}, [], locate, diagnostics);
  const result = settingsSchema.safeParse(known, { reportInput: true });
  const errors = result.error?.issues.map((issue) => invalidSetting(issue, locate)) ?? [];
  return { value: result.data, diagnostics: [...diagnostics, ...errors], locate };
}

/** These belong to the project's rules, which are read from the base. */
export const ruleKeys = [
  ...["gates", "setup", "services", "env", "prepare", "format", "carry"],
  ...["knownFailures", "gateTimeoutSeconds", "recordProofs"],
];

/** `text` with the rules that `other` gives in place of its own. Anything else in `other` is a Refusal. */
export function replaceRules(text: string, other: string, file: string): string {
  const { diagnostics } = readSettings(other, file);
  if (diagnostics.length > 0) throw new Refusal(diagnostics);
  const document = parseDocument(text);
  for (const [key, value] of Object.entries(parseYaml(other, file).value ?? {})) {
    if (key === "version") continue;
    if (!ruleKeys.includes(key))
      throw new Refusal(error("not_a_rule", `${key} is the user's to set`, { fix: `use ${ruleKeys.join(", ")}` }));
    const earlier: unknown = key === "gates" ? document.toJS().gates : undefined;
    document.set(key, isRecord(earlier) && isRecord(value) ? { ...earlier, ...value } : value);
  }
  return document.toString({ lineWidth: 0 });
}

function keysAt([section, gate, ...deeper]: Path): string[] | undefined {
  if (section === undefined) return Object.keys(settingsSchema.shape);
  if ((section === "planner" || section === "stronger") && gate === undefined) return Object.keys(roleSchema.shape);
  if (section !== "gates" || deeper.some((part) => typeof part !== "number")) return undefined;
  return Object.keys(gate === undefined ? gatesSchema.shape : gateSchema.shape);
}

/** Drops the keys that were left blank, and with a warning those that mean nothing. */
function knownFields(value: unknown, path: Path, locate: Locate, warnings: Diagnostic[]): unknown {
  const keys = keysAt(path);
  if (keys !== undefined && path.length === 2 && Array.isArray(value))
    return value.map((item, index) => knownFields(item, [...path, index], locate, warnings));
  if (keys === undefined || !isRecord(value)) return value;
  const fields: Record<string, unknown> = {};
  for (const [key, field] of Object.entries(value)) {
    const at = [...path, key];
    if (keys.includes(key)) {
      if (field !== null) fields[key] = knownFields(field, at, locate, warnings);
    } else if (key !== "$schema") {
      warnings.push(
        warning("unknown_setting", `${at.join(".")} is not a setting, and is ignored`, {
          ...locate(at),
          fix: fixFor(key, keys),
        }),
      );
    }
  }
  return fields;
}

function fixFor(key: string, keys: string[]): string {
  if (/^api[-_]?key$/i.test(key)) return "keep the key in a variable, and name that in apiKeyEnv in your own config";
  if (/^\s/.test(key)) return "indent with ordinary spaces; this line starts with a non-breaking one";
  const meant = nearMiss(key, keys);
  return meant ? `did you mean ${meant}?` : `use one of ${keys.join(", ")}`;
}

function invalidSetting(issue: z.core.$ZodIssue, locate: Locate): Diagnostic {
  const path = issue.path.filter((part) => typeof part !== "symbol");
  const name = path
    .map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`))
    .join("")
    .slice(1);
  const misread =
    issue.code === "invalid_type" &&
    issue.expected === "string" &&
    issue.input !== undefined &&
    !Array.isArray(issue.input);
  const fix = misread ? "put the value in quotes, so that YAML reads it as text" : undefined;
  return error("invalid_setting", `${name || "the file"} must be ${issue.message}`, { ...locate(path), fix });
}
