import { fingerprintFiles } from "../agents/hooks/fingerprint-files.js";
import type { HookAnswer } from "../agents/hooks/hook-protocol.js";
import {
  findPinned,
  forgetOldSessions,
  pinBase,
  readSession,
  type Session,
  updateSession,
} from "../agents/hooks/session.js";
import { findProject } from "../workspace/find-project.js";
import type { TurnLimits } from "./judge-turn.js";
import { type ActionOptions, type Outcome, outcome } from "./outcome.js";

const maxBlocks = 3;

/** Says whether an agent may stop. It runs after every reply, so the verifier is loaded only once files have changed. */
export async function hookStop(options: HookOptions & TurnLimits): Promise<HookOutcome> {
  const { sessionId = "", turn } = options;
  const root = findPinned(findProject(options), sessionId);
  const fingerprint = await fingerprintFiles(root);
  if (fingerprint === undefined) return outcome(0);
  if (turn !== undefined && !claimTurn(root, sessionId, turn)) return outcome(0);
  const known: Session = readSession(root, sessionId) ?? { blocks: 0 };
  const unchanged = known.fingerprint === fingerprint;
  if (unchanged && known.failure === undefined) return outcome(0);

  const { base, tree, failure, message } = unchanged
    ? { ...known, message: undefined }
    : await (await import("./judge-turn.js")).judgeTurn(root, known, options);
  // Callers with no id share one record, so they must not share a base.
  const seen = { base: sessionId ? base : undefined, tree, fingerprint: tree && fingerprint, turn };
  const { blocks } = updateSession(root, sessionId, (stored) => {
    const next = (stored?.blocks ?? 0) + 1;
    return failure !== undefined && next <= maxBlocks ? { ...seen, failure, blocks: next } : { ...seen, blocks: 0 };
  });
  if (blocks > 0) {
    return { ...outcome(0), reason: `specproof: this change is not done. Mend it, then finish.\n${failure}` };
  }
  const gaveUp = failure && `specproof gave up after ${maxBlocks} blocks. The change still fails:\n${failure}`;
  return { ...outcome(0), message: gaveUp ?? message };
}

function claimTurn(root: string, sessionId: string, turn: string): boolean {
  let isFirst = false;
  updateSession(root, sessionId, (stored) => {
    isFirst = stored?.turn !== turn;
    return { blocks: 0, ...stored, turn };
  });
  return isFirst;
}

export interface HookOptions extends ActionOptions {
  sessionId?: string;
  /** Of two calls with the same one, only the first answers. */
  turn?: string;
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
