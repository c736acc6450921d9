import { isRecord } from "../../formats/json/is-record.js";

/** What an agent tells a hook, whichever way it spells it. */
export interface HookInput {
  sessionId?: string;
  cwd?: string;
  /** The person stopped the turn, or it broke off, so the agent has not claimed to be done. */
  interrupted: boolean;
  dialect: "usual" | "cursor";
}

export interface HookAnswer {
  /** For the agent: why it may not stop yet. */
  reason?: string;
  /** For the person. */
  message?: string;
}

/** Never fails: what cannot be read is absent. It uses no schema, since loading one would slow every reply. */
export function readHookInput(text: string): HookInput {
  const fields = fieldsOf(text);
  const [firstRoot] = Array.isArray(fields.workspace_roots) ? fields.workspace_roots : [];
  return {
    sessionId: firstText(fields.conversation_id, fields.session_id, fields.sessionId),
    cwd: firstText(fields.cwd, firstRoot),
    interrupted: fields.status === "aborted" || fields.status === "error",
    dialect: "conversation_id" in fields ? "cursor" : "usual",
  };
}

export function writeHookAnswer({ reason, message }: HookAnswer, dialect: HookInput["dialect"]): string {
  if (dialect === "cursor") return JSON.stringify({ followup_message: reason });
  return JSON.stringify({ decision: reason && "block", reason, systemMessage: message });
}

function fieldsOf(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text.trim());
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}
