import { findPinned } from "../agents/hooks/find-pinned.js";
import { fingerprintFiles } from "../agents/hooks/fingerprint-files.js";
import { readSession, type Session, updateSession } from "../agents/hooks/session.js";
import { findProject } from "../workspace/find-project.js";
import type { HookOptions, HookOutcome } from "./hook-start.js";
import { outcome } from "./outcome.js";

export interface HookStopOptions extends HookOptions {
  budgetSeconds: number;
  signal?: AbortSignal;
}

const maxBlocks = 3;

/** Says whether an agent may stop. It runs after every reply, so the verifier is loaded only once files have changed. */
export async function hookStop(options: HookStopOptions): Promise<HookOutcome> {
  const { sessionId = "" } = options;
  const root = findPinned(findProject(options), sessionId);
  const fingerprint = await fingerprintFiles(root);
  if (fingerprint === undefined) return outcome(0);
  const known: Session = readSession(root, sessionId) ?? { blocks: 0 };
  const unchanged = known.fingerprint === fingerprint;
  if (unchanged && known.failure === undefined) return outcome(0);

  const { base, tree, failure, message } = unchanged
    ? { ...known, message: undefined }
    : await (await import("./judge-turn.js")).judgeTurn(root, known, options);
  // Callers with no id share one record, so they must not share a base.
  const seen = { base: sessionId ? base : undefined, tree, fingerprint: tree && fingerprint };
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
