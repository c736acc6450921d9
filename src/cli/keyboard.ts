import { fstatSync, openSync } from "node:fs";
import { ReadStream } from "node:tty";
import { error, Refusal } from "../formats/diagnostic.js";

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
  const text = await readSavedText(process.stdin, limit);
  try {
    terminal = new ReadStream(openSync("/dev/tty", "r"));
    // Unlike process.stdin, it would keep the process alive after a prompt.
    terminal.on("pause", terminal.unref).on("resume", terminal.ref);
  } catch {
    // The process has no terminal.
  }
  return { text, quoted };
}

/** Text with no BOM and with plain line ends. Reading stops once it is sure to be over `limit` characters. */
export async function readSavedText(stream: AsyncIterable<Buffer>, limit: number): Promise<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const refusal = new Refusal(error("not_utf8", "standard input is not UTF-8 text", { fix: "save it as UTF-8" }));
  const decode = (piece?: Buffer): string => {
    try {
      return decoder.decode(piece, { stream: piece !== undefined });
    } catch {
      throw refusal;
    }
  };
  let text = "";
  for await (const piece of stream) {
    text += decode(piece);
    // Each CRLF becomes one character.
    if (text.length > 2 * limit) break;
  }
  if (text.length <= 2 * limit) text += decode();
  if (text.includes("\0")) throw refusal;
  return text.replace(/\r\n?/g, "\n");
}
