import type { Verdict } from "../formats/verdict.js";
import { git } from "../workspace/git.js";

/** Git owns what has landed: a sprint's commit says so in its trailers. */
export interface Landing {
  commit: string;
  inputHash: string;
  verdict: Verdict;
  /** The commit before the sprint first landed. */
  origin: string;
}

export const branchOf = (specId: string): string => `specproof/${specId}`;

/** The latest landing of each of a spec's sprints in the history of `tip`, leaving out those that were reverted. */
export async function landedSprints(root: string, specId: string, tip: string): Promise<Map<string, Landing>> {
  const trailers = ["Spec", "Sprint", "Inputs", "Verdict"].map(
    (key) => `%(trailers:key=Specproof-${key},valueonly,separator=%x20)`,
  );
  const format = ["%H", "%P", ...trailers, "%b"].join("%x1f");
  const search = ["--fixed-strings", `--grep=Specproof-Spec: ${specId}`, "--grep=This reverts commit"];
  const log = await git(root, [
    "log",
    "-z",
    "--topo-order",
    "--no-show-signature",
    `--format=${format}`,
    ...search,
    tip,
    "--",
  ]);

  const landings = new Map<string, Landing>();
  const reverted = new Set<string>();
  for (const record of log.split("\0")) {
    const [commit = "", parents = "", spec, sprint, inputHash = "", verdict, body = ""] = record.split("\x1f");
    if (reverted.has(commit)) continue;
    reverted.add(/^This reverts commit ([0-9a-f]+)/m.exec(body)?.[1] ?? "none");
    if (spec !== specId || !sprint) continue;
    const latest = landings.get(sprint) ?? {
      commit,
      inputHash,
      verdict: verdict === "PASS" ? verdict : ("DONE_WITH_CONCERNS" as const),
    };
    landings.set(sprint, { ...latest, origin: parents.split(" ")[0] || commit });
  }
  return landings;
}

/** The commit on which the first of these sprints landed, if one has. In a new project that is its set-up commit. */
export async function specStart(
  root: string,
  specId: string,
  sprints: readonly { id: string }[],
  tip: string,
): Promise<string | undefined> {
  if (sprints.length < 2) return undefined;
  const landed = await landedSprints(root, specId, tip);
  const origins = sprints.flatMap(({ id }) => landed.get(id)?.origin ?? []);
  return origins.length > 1 ? git(root, ["merge-base", "--octopus", ...origins]) : origins[0];
}
