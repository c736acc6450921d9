import { isRecord } from "../../formats/json/is-record.js";

/** What an agent tells a hook, whichever way it spells it. */
interface HookInput {
  sessionId?: string;
  cwd?: string;
  /** The person stopped the turn, or it broke off, so the agent has not claimed to be done. */
  interrupted: boolean;
  /** Tells one end of a turn from the next. Cursor gives each to its own hooks and to Claude Code's too. */
  turn?: string;
  dialect: "usual" | "cursor" | "vscode";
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
  // Of the agents that call the event "Stop", only VS Code dates it.
  const isVsCode = typeof fields.timestamp === "string" && (fields.hookEventName ?? fields.hook_event_name) === "Stop";
  return {
    sessionId: firstText(fields.conversation_id, fields.session_id, fields.sessionId),
    cwd: firstText(fields.cwd, firstRoot),
    interrupted: fields.status === "aborted" || fields.status === "error",
    ...(typeof fields.loop_count === "number" &&
      firstText(fields.generation_id) && { turn: `${fields.generation_id}/${fields.loop_count}` }),
    dialect: "conversation_id" in fields ? "cursor" : isVsCode ? "vscode" : "usual",
  };
}

export function writeHookAnswer({ reason, message }: HookAnswer, dialect: HookInput["dialect"]): string {
  if (dialect === "cursor") return JSON.stringify({ followup_message: reason });
  const decided = { decision: reason && "block", reason };
  // VS Code reads only the nested form, and Codex refuses a key that it does not know.
  const hookSpecificOutput = dialect === "vscode" && reason ? { hookEventName: "Stop", ...decided } : undefined;
  return JSON.stringify({ ...decided, systemMessage: message, hookSpecificOutput });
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
