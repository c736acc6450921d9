import { error, Refusal } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { interruptSignal } from "./interrupt-signal.js";
import { paint } from "./paint.js";

/** Performs an action that runs gates, with its notices on stderr. Ctrl-C ends the gates and removes their copies. */
export async function watchGates<Result>(
  perform: (watch: { signal: AbortSignal; onNotice(message: string): void }) => Promise<Result>,
): Promise<Result> {
  const signal = interruptSignal();
  const onNotice = (message: string) => process.stderr.write(`${paint("dim", plainLine(message), process.stderr)}\n`);
  try {
    return await perform({ signal, onNotice });
  } catch (thrown) {
    throw signal.aborted ? new Refusal(error("interrupted", "stopped before the gates had ended")) : thrown;
  }
}
