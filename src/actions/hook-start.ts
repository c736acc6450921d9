import { fingerprintFiles } from "../agents/hooks/fingerprint-files.js";
import type { HookAnswer } from "../agents/hooks/hook-protocol.js";
import { pinBase } from "../agents/hooks/pin-base.js";
import { forgetOldSessions, readSession, updateSession } from "../agents/hooks/session.js";
import { findProject } from "../workspace/find-project.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

export interface HookOptions extends ActionOptions {
  sessionId?: string;
}

export interface HookOutcome extends Outcome, HookAnswer {}

/** Pins the base of a session, once: agents start a session again when they resume or compact it. */
export async function hookStart(options: HookOptions): Promise<HookOutcome> {
  const { sessionId } = options;
  const root = findProject(options);
  const fingerprint = await fingerprintFiles(root);
  if (sessionId !== undefined && fingerprint !== undefined && readSession(root, sessionId) === undefined) {
    const pinned = await pinBase(root);
    updateSession(root, sessionId, (stored) => stored ?? { ...pinned, fingerprint, blocks: 0 });
    forgetOldSessions(root);
  }
  return outcome(0);
}
