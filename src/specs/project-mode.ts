import { readdirSync } from "node:fs";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import type { SpecDraft } from "../formats/spec/draft-spec.js";
import { readTextIfPresent } from "../workspace/read-text.js";

const configFile = "bober.config.json";
const notCode = /^(?:\.|kitty-specs$|licen[cs]e|specproof\.yaml$|bober\.config\.json$)|\.md$/i;

/** A new spec's mode and preset: those of bober.config.json, else greenfield for a project with no code yet. */
export function projectMode(root: string): Pick<SpecDraft, "mode" | "preset"> {
  const text = readTextIfPresent(root, configFile);
  const { mode, preset } = fieldsOf(fieldsOf(text && accept(parseJson(text, configFile))).project);
  const found = readdirSync(root).every((name) => notCode.test(name)) ? "greenfield" : "brownfield";
  return {
    mode: mode === "greenfield" || mode === "brownfield" ? mode : found,
    preset: typeof preset === "string" ? preset : undefined,
  };
}
