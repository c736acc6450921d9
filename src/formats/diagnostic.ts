/** Says where, what, and what to do. `file` is project-relative; `line` and `column` start at 1. */
export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  file?: string;
  line?: number;
  column?: number;
  fix?: string;
}

type Details = Pick<Diagnostic, "file" | "line" | "column" | "fix">;

export function error(code: string, message: string, details: Details = {}): Diagnostic {
  return { severity: "error", code, message, ...details };
}

export function warning(code: string, message: string, details: Details = {}): Diagnostic {
  return { severity: "warning", code, message, ...details };
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** Bad usage, input or environment: the work was not started. The command line exits 2. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly diagnostics: Diagnostic[];

  constructor(...diagnostics: (Diagnostic | Diagnostic[])[]) {
    const all = diagnostics.flat();
    super(all.find(({ severity }) => severity === "error")?.message);
    this.diagnostics = all;
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
