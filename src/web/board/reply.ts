import { type Diagnostic, error } from "../../formats/diagnostic.js";

export interface Reply {
  status: number;
  type: string;
  body: string;
}

/** The body of every reply that is not a success. */
export interface Failure {
  diagnostics: Diagnostic[];
}

export function json(value: unknown, status = 200): Reply {
  return { status, type: "application/json", body: JSON.stringify(value) };
}

export function failure(status: number, code: string, message: string, fix?: string): Reply {
  return json({ diagnostics: [error(code, message, { fix })] } satisfies Failure, status);
}
