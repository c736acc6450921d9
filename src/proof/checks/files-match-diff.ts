import { claimsOf } from "../../formats/builder/claims-of.js";
import type { Check } from "../../formats/verdict.js";
import { isBookkeeping } from "../../workspace/list-changes.js";
import { relativePath } from "../../workspace/project-path.js";
import { judgeCriteria, weighCriteria } from "../criteria/judge-criteria.js";
import type { Evidence } from "../evidence.js";
import type { Failure } from "../judgement.js";
import type { ProofCheck } from "./check.js";
import { conclude } from "./check.js";

export const filesMatchDiff: ProofCheck = {
  judge: judgeFilesMatchDiff,
  blame: ({ linksOut }) => linksOut.map(linkOut),
};

function judgeFilesMatchDiff(evidence: Evidence): Check {
  const { changes, criteriaChanges, changedBeside: [beside, ...others] = [], linksOut, contract } = evidence;
  const hint = evidence.sprint ? "" : "; if the work is committed, name an earlier commit with --base";
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  const why = beside ? `nothing changed in this project, only beside it: ${beside}${more}` : `nothing changed${hint}`;
  const empty = changes.length === 0 && !asksAboutFinishedWork(evidence) ? [why] : [];
  // A reopened sprint may find that its earlier work already meets what is now asked.
  const excused = criteriaChanges.length > 0 || beside !== undefined;
  return conclude("files_match_diff", {
    faults: [
      ...(excused ? [] : empty),
      ...linksOut.map((file) => `${file} is a link out of the project; put the file itself there`),
      ...(contract ? mismatches(evidence, contract.document) : []),
    ],
    concerns: excused ? empty : [],
    otherwise: `${changes.length} ${changes.length === 1 ? "file" : "files"} changed${contract ? ", as listed" : ""}`,
  });
}

/** Then no change is expected, and `criteria_proven` has the concern. */
function asksAboutFinishedWork(evidence: Evidence): boolean {
  const { faults, finished } = weighCriteria(judgeCriteria(evidence));
  return finished.length > 0 && faults.length === 0;
}

function mismatches({ root, changes }: Evidence, document: unknown): string[] {
  const { filesModified, filesDeleted } = claimsOf(document);
  const normalise = (file: string) => relativePath(root, file.replaceAll("\\", "/"));
  const listed = new Set([...filesModified, ...filesDeleted].map(normalise).filter((file) => !isBookkeeping(file)));
  const changed = new Set(changes.map(({ file }) => file));
  return [
    ...[...listed].filter((file) => !changed.has(file)).map((file) => `${file} is listed, but did not change`),
    ...changes
      .filter(({ file }) => !listed.has(file))
      .map(
        ({ file, status }) => `${file} was ${status}; list it in files_${status === "deleted" ? status : "modified"}`,
      ),
  ];
}

function linkOut(file: string): Failure {
  return { kind: "code", files: [file], output: `${file} is a link out of the project. Put the file itself there.` };
}
