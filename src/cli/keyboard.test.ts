import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readSavedText } from "./keyboard.js";

const read = (bytes: Buffer, limit = 100) =>
  readSavedText(Readable.from([...bytes].map((byte) => Buffer.of(byte))), limit);
const saved = "\uFEFFtitle:\tCafé\r\nUse a 409.\r\n";

test("text that was saved with a BOM and CRLF reads as if it was typed", async () => {
  expect(await read(Buffer.from(saved))).toBe("title:\tCafé\nUse a 409.\n");
});

test("other bytes are refused, and text past the limit is read only far enough to tell", async () => {
  for (const encoding of ["latin1", "utf16le"] as const)
    await expect(read(Buffer.from("Café", encoding))).rejects.toThrow("not UTF-8");
  await expect(read(Buffer.from("Use a 409.", "utf16le"))).rejects.toThrow("not UTF-8");
  expect((await read(Buffer.from("€".repeat(50)), 5)).length).toBeGreaterThan(5);
});
