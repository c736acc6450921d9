import { plainLine } from "../../formats/plain-text.js";

/** A request that got no reply. */
export interface ServerFailure {
  kind: "failure";
  /** Absent when there was no connection, or it dropped before the server answered. */
  status?: number;
  reason: string;
  retryAfterMs?: number;
  /** Which server of a pool it was. */
  address?: string;
}

/** Carries a Failure out through a provider's code. */
export class HttpError extends Error {
  readonly failure: ServerFailure;

  constructor(status: number, reason: string, retryAfter: string | null = null) {
    super(reason);
    const ms = /^[\d.]+$/.test(retryAfter ?? "")
      ? Number(retryAfter) * 1000
      : Date.parse(retryAfter ?? "") - Date.now();
    this.failure = { kind: "failure", status, reason, retryAfterMs: ms > 0 ? ms : undefined };
  }
}

export function failureOf(thrown: unknown): ServerFailure {
  for (let cause = thrown; cause instanceof Error; cause = cause.cause) {
    if (cause instanceof HttpError) return cause.failure;
    // A provider throws when a stream's first event is an error, with a status of its own guessing.
    const guessed = Number(Reflect.get(cause, "statusCode"));
    if (guessed >= 400) return { kind: "failure", status: passingStatus(cause) ?? guessed, reason: reasonOf(cause) };
  }
  return { kind: "failure", reason: reasonOf(thrown) };
}

export const busyStatuses = [408, 429, 502, 503, 504, 529];

const passingErrors = [
  { status: 429, label: /rate.?limit|resource.exhausted|too many requests/i },
  { status: 503, label: /overload|insufficient_system_resource|\bslow_down\b/i },
  // llama-server's `server_error` has a number for its code, and is often about what the model wrote.
  { status: 500, label: /"type":"api_error"|"code":"server_error"/ },
];

/** The status that an error inside a stream would have had before the stream began, if it is one that may pass. */
export function passingStatus(error: unknown): number | undefined {
  const fields = ["statusCode", "code", "type", "status", "responseBody"];
  const labels = fields.map((field): unknown => Reflect.get(Object(error), field));
  const said = [JSON.stringify(error, fields), ...labels.filter((label) => typeof label === "string"), reasonOf(error)];
  return (
    labels.map(Number).find((status) => busyStatuses.includes(status)) ??
    passingErrors.find(({ label }) => label.test(said.join(" ")))?.status
  );
}

/** The innermost words of an error or an error document, wherever a server or a provider has put them. */
export function reasonOf(value: unknown): string {
  return plainLine(wordsIn(value, 0) ?? JSON.stringify(value) ?? "", 500) || "no reason given";
}

function wordsIn(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return value || undefined;
  if (typeof value !== "object" || value === null || depth > 6) return undefined;
  // OpenRouter's own message says only that a provider failed. The provider's words are in `metadata.raw`.
  for (const key of ["value", "cause", "error", "metadata", "raw", "message", "detail", "code", "0"]) {
    const words = wordsIn(Reflect.get(value, key), depth + 1);
    if (words !== undefined) return words;
  }
  return undefined;
}
