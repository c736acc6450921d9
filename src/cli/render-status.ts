import type { FeatureStatus } from "../actions/feature-status.js";
import type { RunStatus, StatusOutcome } from "../actions/status.js";
import { duration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { DriftStatus, VerdictStatus } from "../report/freshness.js";
import { renderVerdict } from "./render-verify.js";
import { paint, renderTable } from "./terminal.js";

export function renderStatus(
  { features, specs, otherSpecs, starting, runs, lastVerdict, drift }: StatusOutcome,
  inDetail: boolean,
): string {
  if (
    features.length + specs.length + otherSpecs.length + starting.length + runs.length === 0 &&
    !lastVerdict &&
    !drift
  )
    return `No features, specs or runs here yet.\nNext: ${paint("cyan", 'specproof build "what you want"')}`;
  const specRows = specs.map(({ specId, shown, title }) => [plainLine(specId), plainLine(shown), plainLine(title, 80)]);
  const taskRows = (inDetail ? (runs[0]?.tasks ?? []) : []).map(({ title, verdict, reason }) => [
    plainLine(title, 40),
    verdict ? renderVerdict(verdict) : "open",
    plainLine(reason ?? "", 200),
  ]);
  const next =
    runs[0]?.next ??
    specs.find((spec) => spec.next)?.next ??
    features.findLast((feature) => feature.next)?.next ??
    lastVerdict?.next ??
    otherSpecs[0]?.next;
  const sections = [
    section("Features", features.map(featureRow)),
    section("Specs", specRows),
    section(
      "Other tools' specs",
      otherSpecs.map(({ tool, folder, specId }) => [tool, plainLine(folder), plainLine(specId ?? "")]),
    ),
    section("Runs", [
      ...starting.map(({ subject, since }) => [plainLine(subject), renderVerdict("starting"), "", ago(since)]),
      ...runs.map(runRow),
    ]),
    section(
      "Stale verdicts",
      runs.flatMap(({ subject, stale }) => (stale ? [[plainLine(subject), plainLine(stale, 200)]] : [])),
    ),
    section("Tasks of the latest run", taskRows),
    section("Last verdict", lastVerdict ? [verdictRow(lastVerdict)] : []),
    section("Drift", drift ? driftRows(drift) : []),
  ];
  return [...sections, next && `Next: ${paint("cyan", plainLine(next))}`].filter(Boolean).join("\n\n");
}

function featureRow({ feature, mission, kind, step, progress }: FeatureStatus): string[] {
  const states = {
    step: `at ${step}`,
    decision_required: `${step} needs an answer`,
    blocked: `blocked at ${step}`,
    terminal: "finished",
    unknown: "unknown",
  };
  return [
    plainLine(feature),
    plainLine(mission),
    plainLine(states[kind]),
    progress ? `${progress.done}/${progress.total} steps` : "",
  ];
}

function runRow({ runId, kind, shown, progress, updatedAt }: RunStatus): string[] {
  return [
    plainLine(runId),
    renderVerdict(shown),
    `${progress.done}/${progress.total} ${kind === "spec" ? "sprints" : "steps"}`,
    ago(updatedAt),
  ];
}

function verdictRow({ verdict, at, stale, objections, caveat }: VerdictStatus): string[] {
  const freshness = stale ? paint("yellow", "stale: files have changed since") : "for the files as they are";
  const remarks = objections.concat(caveat ?? []).map((remark) => plainLine(remark));
  return [renderVerdict(verdict), ago(at), [freshness, ...remarks].join("; ")];
}

function driftRows({ at, kept, drifted, stale }: DriftStatus): string[][] {
  if (at === undefined) return [["not checked here: specproof drift"]];
  const tally = `${kept} of ${kept + drifted.length} kept`;
  return [
    [stale ? paint("yellow", "stale") : tally, ago(at), stale ? `it was ${tally}; run: specproof drift` : ""],
    ...drifted.map(({ state, spec, id, source }) => [state, plainLine(spec), plainLine(source ?? id)]),
  ];
}

function ago(time: string): string {
  const [largestUnit] = duration(Date.now() - Date.parse(time)).split(" ");
  return paint("dim", `${largestUnit} ago`);
}

function section(title: string, rows: string[][]): string {
  return rows.length === 0 ? "" : `${paint("bold", title)}\n${renderTable(rows)}`;
}
