import type { SpecFile } from "../specs/find-spec.js";
import type { FeatureFolder } from "./find-feature.js";

/** Fills a template's `$SLOTS` in one pass, so that a request which holds one stays as it was typed. */
export function fillSlots(text: string, feature: FeatureFolder, spec?: SpecFile): string {
  const values: Record<string, string> = {
    ARGUMENTS: feature.request,
    FEATURE_DIR: feature.folder,
    FEATURE: feature.name,
    SPEC_ID: spec?.spec.specId ?? "<spec id>",
    SPEC_FILE: spec?.file ?? "<spec file>",
  };
  return text.replace(/\$([A-Z_]+)\b/g, (slot: string, name: string) => values[name] ?? slot);
}
