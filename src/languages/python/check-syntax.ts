import type { Diagnostic, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import type { Parser } from "../syntax.js";

/** `break`, `continue` and `return` out of place: Python will not compile these, but ruff counts them as lint. */
const compileErrors = ["F701", "F702", "F706"];

let workspace: Workspace | undefined;

export const checkPython: Parser = async (_file, text) => {
  const ruff = await import("@astral-sh/ruff-wasm-nodejs");
  const settings = { "target-version": "py314", lint: { select: compileErrors } };
  workspace ??= new ruff.Workspace(settings, ruff.PositionEncoding.Utf16);
  const diagnostics: Diagnostic[] = workspace.check(text);
  const faults = diagnostics.map(({ message, start_location: at }) => ({ message, line: at.row, column: at.column }));
  return faults.sort((a, b) => a.line - b.line || a.column - b.column)[0] ?? "valid";
};
