import { type Outcome, outcome } from "../actions/outcome.js";
import { type Diagnostic, error, messageOf, Refusal } from "../formats/diagnostic.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { paint, widthOf } from "./terminal.js";

/** Text that is code or data is printed `verbatim`, even where the terminal is narrower. */
type Layout = "wrapped" | "verbatim";

/** Performs an action and prints its result: one JSON document, or `render`'s text with diagnostics on stderr. */
export async function respond<Result extends Outcome>(
  { json }: { json?: boolean },
  perform: () => Promise<Result>,
  render: (result: Result) => string,
  layout: Layout = "wrapped",
): Promise<void> {
  try {
    const result = await perform();
    await print(result, json, () => render(result), layout);
  } catch (thrown) {
    await print(outcomeOfThrown(thrown), json, () => "");
  }
}

export async function print(
  result: Outcome,
  json: boolean | undefined,
  render: () => string,
  layout: Layout = "wrapped",
): Promise<void> {
  process.exitCode = result.exitCode;
  if (json) return write(process.stdout, JSON.stringify(result, null, 2), "verbatim");
  await write(process.stderr, result.diagnostics.map(renderDiagnostic).join("\n"), "wrapped", 4);
  await write(process.stdout, render(), layout);
}

async function write(stream: NodeJS.WriteStream, text: string, layout: Layout, hang = 0): Promise<void> {
  if (!text) return;
  const columns = stream.columns || 80;
  const wraps = layout === "wrapped" && stream.isTTY && text.split("\n").some((line) => widthOf(line) > columns);
  stream.write(`${wraps ? (await import("./wrap-lines.js")).wrapLines(text, columns, hang) : text}\n`);
}

function outcomeOfThrown(thrown: unknown): Outcome {
  if (thrown instanceof Refusal) return outcome(2, thrown.diagnostics);
  if (thrown instanceof Error && "syscall" in thrown) return outcome(2, [error("system_error", thrown.message)]);
  const trace = (thrown instanceof Error && thrown.stack) || messageOf(thrown);
  return outcome(1, [error("internal_error", trace, { fix: "this is a fault in specproof; please report it" })]);
}

function renderDiagnostic({ severity, code, message, file, line, column, fix }: Diagnostic): string {
  const place = [file && plainLine(file), line, column].filter(Boolean).join(":");
  const label = paint(severity === "error" ? "red" : "yellow", severity, process.stderr);
  const head = `${place && `${place} `}${label} ${plainLine(code)}: ${plainText(message).replaceAll("\n", "\n    ")}`;
  return fix === undefined ? head : `${head}\n  fix: ${plainText(fix)}`;
}
