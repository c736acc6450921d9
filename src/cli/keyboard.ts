import { fstatSync, openSync } from "node:fs";
import { ReadStream } from "node:tty";

let terminal: ReadStream | undefined;

/** Where prompts read their answers. */
export const keyboard = (): ReadStream => terminal ?? process.stdin;

/** A prompt with no terminal would wait for ever. */
export const canAsk = (): boolean => !process.argv.includes("--json") && keyboard().isTTY && process.stdout.isTTY;

/**
 * Standard input as text, up to just past `limit`. What another program pipes in is other people's, where a file is
 * the user's choice. Prompts turn to the terminal itself from then on, so the text can answer none of them.
 */
export async function readStdin(limit: number): Promise<{ text: string; quoted: boolean }> {
  const quoted = !process.stdin.isTTY && !fstatSync(0).isFile();
  let text = "";
  for await (const piece of process.stdin.setEncoding("utf8")) {
    text += piece;
    if (text.length > limit) break;
  }
  try {
    terminal = new ReadStream(openSync("/dev/tty", "r"));
    // Unlike process.stdin, it would keep the process alive after a prompt.
    terminal.on("pause", terminal.unref).on("resume", terminal.ref);
  } catch {
    // The process has no terminal.
  }
  return { text, quoted };
}
