import { type Diagnostic, hasErrors, Refusal } from "./diagnostic.js";

export type Path = (string | number)[];

export interface SourcePlace {
  file: string;
  line?: number;
  column?: number;
}

/** A file as it was understood, with all that is wrong in it. */
export interface Reading<T> {
  /** Undefined exactly when there is an error. */
  value: T | undefined;
  diagnostics: Diagnostic[];
  /** Where a value is written or, if it is missing, the nearest one that would hold it. */
  locate(path: Path): SourcePlace;
}

/** A diagnostic that knows its path in the document, but not yet its line. */
export interface Finding extends Pick<Diagnostic, "severity" | "code" | "message" | "fix"> {
  path: Path;
}

/** Carries a reading one stage further: what that stage found, and the value that it made. */
export function withFindings<T>(reading: Reading<unknown>, findings: Finding[], value: T | undefined): Reading<T> {
  const located = findings.map(({ path, ...finding }) => ({ ...finding, ...reading.locate(path) }));
  const diagnostics = [...reading.diagnostics, ...located].sort(
    (a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0),
  );
  return { value: hasErrors(diagnostics) ? undefined : value, diagnostics, locate: reading.locate };
}

export function accept<T>(reading: Reading<T>): T {
  if (reading.value === undefined) throw new Refusal(reading.diagnostics);
  return reading.value;
}
