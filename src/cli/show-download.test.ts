import { expect, test } from "vitest";
import { showDownload } from "./show-download.js";

function shown(name, terminal) {
  const writes = [];
  const stream = { ...terminal, write: (text) => writes.push(text) };
  for (let received = 1e6; received <= 1e9; received += 1e6) showDownload({ name, received, total: 1e9 }, stream);
  return writes;
}

test("a log gets a line for each tenth", () => {
  const lines = shown("a.gguf", { isTTY: false });
  expect(lines).toHaveLength(11);
  expect(lines.at(-1)).toBe("Downloading a.gguf: 100% of 1.0 GB\n");
});

test("a terminal gets one bar that fits its width", () => {
  const writes = shown("a-long-name.gguf", { isTTY: true, columns: 40 });
  expect(writes.at(-1)).toBe(`\r${"█".repeat(20)} 100% of 1.0 GB a-l\x1b[K\n`);
  expect(writes.filter((text) => text.includes("\n"))).toHaveLength(1);
});
