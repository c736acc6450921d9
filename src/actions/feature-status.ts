import { type Diagnostic, Refusal } from "../formats/diagnostic.js";
import type { FeatureFolder } from "../missions/find-feature.js";
import { type LoadedMission, loadMission } from "../missions/load-step.js";
import { kindOf, openStep, openWalk } from "../missions/open-walk.js";
import { shellWord } from "../report/summarise-run.js";

export interface FeatureStatus {
  /** The folder's name. */
  feature: string;
  title: string;
  mission: string;
  /** As in `next`; `unknown` when its mission or progress cannot be read. */
  kind: "step" | "decision_required" | "blocked" | "terminal" | "unknown";
  step?: string;
  progress?: { done: number; total: number };
  next?: string;
}

/** Where each feature stands. What cannot be read is added to `problems`, once, as a warning. */
export async function featureStatuses(
  root: string,
  features: FeatureFolder[],
  problems: Diagnostic[],
): Promise<FeatureStatus[]> {
  const missions = new Map<string, LoadedMission>();
  const warnings = new Map<string, Diagnostic>();
  const statuses: FeatureStatus[] = [];
  for (const feature of features) {
    const known = { feature: feature.name, title: feature.title, mission: feature.mission };
    try {
      const mission = missions.get(feature.mission) ?? loadMission(root, feature.mission);
      missions.set(feature.mission, mission);
      const walk = await openWalk(root, feature, mission);
      const [step, total] = [openStep(walk), mission.steps.length];
      const progress = { done: step ? mission.steps.indexOf(step) : total, total };
      // Another tool may have finished a feature that we have no progress for, so that one is not urged.
      const next = step && !walk.inferred ? `specproof next --feature ${shellWord(feature.name)}` : undefined;
      statuses.push({ ...known, kind: kindOf(walk), step: step?.id, progress, next });
    } catch (thrown) {
      if (!(thrown instanceof Refusal)) throw thrown;
      for (const found of thrown.diagnostics)
        warnings.set(`${found.file} ${found.message}`, { ...found, severity: "warning" });
      statuses.push({ ...known, kind: "unknown" });
    }
  }
  problems.push(...warnings.values());
  return statuses;
}
