import { existsSync } from "node:fs";
import path from "node:path";
import { plainLine } from "../../formats/plain-text.js";
import { createFeature, fillFeature } from "../create-feature.js";
import { defaultMission, featuresFolder } from "../find-feature.js";
import { loadMission } from "../load-mission.js";
import type { Planning } from "./planning.js";

/** The name of the build's feature. It is recorded before its folder is made, so that a kill leaves no spare one. */
export async function featureOfBuild({ root, request, record }: Planning): Promise<string> {
  const { feature } = record.state;
  const has = (...parts: string[]): boolean => existsSync(path.join(root, featuresFolder, ...parts));
  if (feature !== undefined && has(feature, "meta.json")) return feature;

  loadMission(root, defaultMission);
  const details = { title: titleOf(request), mission: defaultMission, request: request.trim(), byBuild: true };
  record.save({ steps: [], open: undefined });
  if (feature !== undefined && has(feature)) return (await fillFeature(root, feature, details)).name;
  return (await createFeature(root, details, (name) => record.save({ feature: name }))).name;
}

/** The request's first sentence, cut at a word. */
function titleOf(request: string): string {
  const [sentence = ""] = plainLine(request).split(/(?<=[.!?]) /, 1);
  const title = sentence.length > 60 ? plainLine(sentence, 61).replace(/ \S*$/, "") : sentence.replace(/\.$/, "");
  return title.charAt(0).toUpperCase() + title.slice(1);
}
