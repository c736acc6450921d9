import { type Outcome, outcome } from "../actions/outcome.js";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { renderDiagnostic } from "./render-diagnostic.js";

/** Performs an action and prints its result: one JSON document, or `render`'s text with diagnostics on stderr. */
export async function respond<Result extends Outcome>(
  { json }: { json?: boolean },
  perform: () => Promise<Result>,
  render: (result: Result) => string,
): Promise<void> {
  try {
    const result = await perform();
    print(result, json, () => render(result));
  } catch (thrown) {
    print(outcomeOfThrown(thrown), json, () => "");
  }
}

export function print(result: Outcome, json: boolean | undefined, render: () => string): void {
  process.exitCode = result.exitCode;
  if (!json) for (const diagnostic of result.diagnostics) process.stderr.write(`${renderDiagnostic(diagnostic)}\n`);
  const text = json ? JSON.stringify(result, null, 2) : render();
  if (text) process.stdout.write(`${text}\n`);
}

function outcomeOfThrown(thrown: unknown): Outcome {
  if (thrown instanceof Refusal) return outcome(2, thrown.diagnostics);
  if (thrown instanceof Error && "syscall" in thrown) return outcome(2, [error("system_error", thrown.message)]);
  const trace = (thrown instanceof Error && thrown.stack) || messageOf(thrown);
  return outcome(1, [error("internal_error", trace, { fix: "this is a fault in specproof; please report it" })]);
}
