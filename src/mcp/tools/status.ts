import * as z from "zod";
import { type RunStatus, type StatusOutcome, status } from "../../actions/status.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineMcpTool } from "../define-tool.js";
import { firstFew, lines, replyToThrown, tellDiagnostics } from "../reply.js";

export const statusTool = defineMcpTool({
  name: "status",
  description: "Get the result of a background run or verify; else the features, specs and runs, and what to do next.",
  input: {
    id: z.string().optional().describe("Only this feature, spec or run"),
    wait: z
      .number()
      .min(0)
      .optional()
      .describe("Seconds to wait for background work to end. Use it instead of polling"),
  },
  readOnly: true,
  async perform({ id, wait = 0 }, { place, jobs, signal }) {
    const background = await jobs.report(wait, signal);
    if (background.anyEnded) return { text: background.text };
    if (background.text === "" || id !== undefined) {
      const overview = await status({ ...place, id }).then((result) => ({ text: tellStatus(result) }), replyToThrown);
      return { ...overview, text: lines(overview.text, background.text) };
    }
    // An agent that is waiting reads this many times over, so it gets only what moves.
    const running = (await status(place)).runs.filter(({ state }) => state === "running");
    return { text: lines(firstFew(running, 3, tellRun), background.text) };
  },
});

function tellStatus({ features, specs, starting, runs, lastVerdict, diagnostics }: StatusOutcome): string {
  const openFirst = <Item extends { next?: string }>(items: Item[]): Item[] =>
    items.toSorted((one, other) => Number(!one.next) - Number(!other.next));
  const troubled = (runs[0]?.tasks ?? []).filter(({ reason }) => reason);
  const told = lines(
    firstFew(openFirst(features), 5, ({ feature, kind, step, next }) =>
      row(`feature ${feature}: ${kind === "terminal" ? "finished" : `${kind} ${step ?? ""}`}`, next),
    ),
    firstFew(openFirst(specs), 5, (spec) => row(`spec ${spec.specId}: ${spec.shown}`, spec.next)),
    firstFew(starting, 3, ({ subject }) => row(`run of ${subject}: starting`, undefined)),
    firstFew(runs, 3, tellRun),
    firstFew(troubled, 3, ({ title, verdict, reason }) =>
      plainLine(`${verdict} ${plainLine(title, 80)}: ${reason}`, 400),
    ),
    lastVerdict &&
      row(
        `last verify: ${lastVerdict.stale ? "stale, files have changed" : [lastVerdict.verdict, ...lastVerdict.objections].join(" ")}${lastVerdict.caveat ? `; ${plainLine(lastVerdict.caveat)}` : ""}`,
        lastVerdict.next,
      ),
  );
  return lines(
    told || "No features, specs or runs yet.\nNext: call new, or write a PlanSpec in .bober/specs/",
    tellDiagnostics(diagnostics, 3),
  );
}

function tellRun({ runId, kind, shown, verdict, stale, progress, next }: RunStatus): string {
  const parts = `${progress.done} of ${progress.total} ${kind === "spec" ? "sprints" : "steps"}`;
  return row(`run ${runId}: ${stale ? `${verdict} (stale: ${stale})` : shown}, ${parts}`, next);
}

function row(text: string, next: string | undefined): string {
  return plainLine(next ? `${text}; next: ${next}` : text, 400);
}
