import type { Diagnostic } from "../formats/diagnostic.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { paint } from "./paint.js";

export function renderDiagnostic({ severity, code, message, file, line, column, fix }: Diagnostic): string {
  const place = [file && plainLine(file), line, column].filter(Boolean).join(":");
  const label = paint(severity === "error" ? "red" : "yellow", severity, process.stderr);
  const head = `${place && `${place} `}${label} ${plainLine(code)}: ${plainText(message).replaceAll("\n", "\n    ")}`;
  return fix === undefined ? head : `${head}\n  fix: ${plainText(fix)}`;
}
