import { type Diagnostic, error } from "../../formats/diagnostic.js";

export interface BoardReply {
  status: number;
  type: string;
  body: string | Buffer;
}

/** The body of every reply that is not a success. */
export interface BoardFailure {
  diagnostics: Diagnostic[];
}

export function json(value: unknown, status = 200): BoardReply {
  return { status, type: "application/json", body: JSON.stringify(value) };
}

export function failure(status: number, code: string, message: string, fix?: string): BoardReply {
  return json({ diagnostics: [error(code, message, { fix })] } satisfies BoardFailure, status);
}
