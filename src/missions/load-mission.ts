import { error, Refusal } from "../formats/diagnostic.js";
import { type Mission, readMission } from "../formats/mission/read-mission.js";
import { accept } from "../formats/reading.js";
import { safeId } from "../formats/rules/fields.js";
import { suggestChoice } from "../formats/rules/suggest-choice.js";
import { listMissionKeys, missionFiles } from "../workspace/mission-files.js";

export interface LoadedMission extends Mission {
  /** Its mission-runtime.yaml. */
  file: string;
}

export function loadMission(root: string, key: string): LoadedMission {
  const found = safeId.safeParse(key).success ? missionFiles(root, key).find("mission-runtime.yaml") : undefined;
  if (found !== undefined) return { ...accept(readMission(found.text, found.file)), key, file: found.file };
  const fix = `${suggestChoice(key, listMissionKeys(root))}, or define it in .kittify/missions/<key>/mission-runtime.yaml`;
  throw new Refusal(error("mission_not_found", `Mission '${key}' not found`, { fix }));
}
