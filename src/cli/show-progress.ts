import { count, duration } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import type { JournalEntry } from "../journal/events.js";
import type { Activity } from "../journal/journal.js";
import type { RunState } from "../journal/run-state.js";
import type { Download } from "../models/model.js";
import { describeEntry } from "./describe-entry.js";
import { LiveArea, type Screen } from "./live-area.js";
import { LiveProgress } from "./progress.js";
import { downloadLine, renderLive } from "./render-live.js";
import { paint } from "./terminal.js";

export interface Watcher {
  signal: AbortSignal;
  listener(entry: JournalEntry, run: RunState): void;
  onActivity(activity: Activity): void;
  onNotice(message: string): void;
  onDownload(download: Download): void;
  /** Gives the terminal to a prompt until that is answered. */
  aside<Answer>(ask: () => Promise<Answer>): Promise<Answer>;
}

/** A log that has had no line for this long gets one that says what is being waited for. */
const longestSilence = 15_000;

/** Shows work as it is performed: live on a terminal, else as plain lines. Only the log is left when it ends. */
export async function showProgress<Result>(
  perform: (watcher: Watcher) => Promise<Result>,
  signal: AbortSignal,
  screen?: Screen,
): Promise<Result> {
  let progress = new LiveProgress();
  let lastDownload = "";
  const area = new LiveArea((size) => renderLive(progress, size), screen);
  let reminder: NodeJS.Timeout | undefined;
  const remindLater = (): void => {
    clearTimeout(reminder);
    if (!area.isLive) reminder = setTimeout(() => onNotice(describeWait(progress)), longestSilence).unref();
  };
  const log = (line: string): void => {
    area.log(line);
    remindLater();
  };
  const onNotice = (message: string): void => log(paint("dim", plainLine(message), process.stderr));
  const onAbort = (): void => {
    area.hide();
    if (area.isLive) onNotice("Stopping. Press Ctrl-C again to quit at once.");
  };

  const watcher: Watcher = {
    signal,
    onNotice,
    listener(entry, run) {
      progress.follow(entry, run);
      const line = describeEntry(entry, run);
      if (!line || (area.isLive && line.kind === "routine")) return;
      if (line.kind === "news") onNotice(line.text);
      else log(area.isLive ? `${paint("red", "✗", process.stderr)} ${line.text}` : line.text);
    },
    onActivity(activity) {
      progress.note(activity);
      if (!area.isLive && activity.kind === "stage" && activity.task === undefined) onNotice(activity.stage);
    },
    onDownload(download) {
      progress.download = download.received < download.total ? download : undefined;
      const line = downloadLine(download);
      if (line !== lastDownload && !(area.isLive && progress.download)) onNotice(line);
      lastDownload = line;
    },
    async aside(ask) {
      area.hide();
      clearTimeout(reminder);
      const answer = await ask();
      remindLater();
      if (!progress.run) progress = new LiveProgress();
      if (!signal.aborted) area.show();
      return answer;
    },
  };

  signal.addEventListener("abort", onAbort);
  area.show();
  remindLater();
  try {
    return await perform(watcher);
  } finally {
    signal.removeEventListener("abort", onAbort);
    clearTimeout(reminder);
    area.hide();
  }
}

function describeWait({ proofs, requests, since }: LiveProgress): string {
  const now = Date.now();
  const waits = [...proofs.values()].map(({ stage = "Running the gates", gate, since }) => {
    return `${stage}${gate ? ` (${plainLine(gate, 60)})` : ""}, ${duration(now - since)}`;
  });
  // They are kept in the order in which they began.
  const [oldest] = requests.values();
  if (oldest) waits.push(`The model is working on ${count(requests.size, "request")}, ${duration(now - oldest.since)}`);
  return `… ${waits.join("; ") || `Working, ${duration(now - since)} in all`}`;
}
