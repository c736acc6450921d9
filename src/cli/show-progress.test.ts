import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { showProgress } from "./show-progress.js";

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

/** Keeps the lines that a terminal would show. */
function screenOf(isTTY) {
  const lines = [];
  const write = (text) => {
    const erased = text.replace("\r\x1b[2K", "").split("\x1b[A\x1b[2K");
    lines.length -= erased.length - 1;
    lines.push(...erased.at(-1).split("\n").slice(0, -1));
  };
  return { isTTY, columns: 60, rows: 20, lines, write };
}
const never = new AbortController().signal;
const frame = () => vi.advanceTimersByTime(100);

test("notices stay above the live area, which is gone once the work has failed", async () => {
  const screen = screenOf(true);
  const work = async ({ onNotice, onDownload }) => {
    onDownload({ name: "a.gguf", received: 5e8, total: 1e9 });
    frame();
    onNotice("A \x1b[2Jnotice");
    frame();
    expect(screen.lines).toEqual(["A notice", "██████████░░░░░░░░░░  50% of 1.0 GB a.gguf"]);
    throw new Error("broken");
  };
  await expect(showProgress(work, never, screen)).rejects.toThrow("broken");
  frame();
  expect(screen.lines).toEqual(["A notice"]);
});

test("nothing is drawn over a prompt, or after Ctrl-C", async () => {
  const [screen, interrupt] = [screenOf(true), new AbortController()];
  const work = async ({ aside }) => {
    frame();
    await aside(async () => {
      frame();
      expect(screen.lines).toEqual([]);
    });
    frame();
    expect(screen.lines).toEqual([expect.stringContaining("Working")]);
    interrupt.abort();
    frame();
    expect(screen.lines).toEqual([expect.stringContaining("Stopping")]);
  };
  await showProgress(work, interrupt.signal, screen);
});

test("a log gets a line for each tenth of a download, and no frame", async () => {
  const screen = screenOf(false);
  const work = async ({ onDownload }) => {
    for (let received = 1e6; received <= 1e9; received += 1e6) onDownload({ name: "a.gguf", received, total: 1e9 });
    frame();
    expect(screen.lines).toHaveLength(11);
  };
  await showProgress(work, never, screen);
  expect(screen.lines.at(-1)).toBe("Downloading a.gguf: 100% of 1.0 GB");
});

test("a log that falls silent is told what is under way and for how long, until the work ends", async () => {
  const screen = screenOf(false);
  const work = async ({ onActivity }) => {
    onActivity({ kind: "stage", stage: "Checking the base" });
    onActivity({ kind: "gate", command: "npm test" });
    vi.advanceTimersByTime(20_000);
    onActivity({ kind: "stage", stage: "Drafting" });
    vi.advanceTimersByTime(31_000);
  };
  await showProgress(work, never, screen);
  vi.advanceTimersByTime(60_000);
  expect(screen.lines).toEqual([
    "Checking the base",
    "… Checking the base (npm test), 15s",
    "Drafting",
    "… Drafting, 15s",
    "… Drafting, 30s",
  ]);
});
