import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { lookingTools } from "./looking.js";
import { callTool } from "./tool.js";

function look(files) {
  const { root } = new ScratchProject(files).commit();
  const tools = lookingTools({ root, folder: root });
  return (name, input) => callTool(tools, { id: "1", name, input: JSON.stringify(input) });
}

test("a match keeps its indentation, and one far along a line is shown with a column that read takes", async () => {
  const call = look({ "a.py": "if x:\r\n    total = 1\r\n", "b.txt": `${"é".repeat(900)}total: 2${"z".repeat(900)}` });
  const [near, far] = (await call("search", { pattern: "total" })).split("\n");
  expect(near).toBe("a.py:2:    total = 1");
  expect(far).toMatch(/^b\.txt:1:851:…é{50}total: 2z+…$/);
  expect(await call("read", { path: "b.txt", column: 851 })).toMatch(/:\né{50}total: 2z{900}$/);
});

test("all of a long line is reached by following what read says, and no character is halved", async () => {
  const line = `a${"😀".repeat(20_000)}end`;
  const call = look({ "a.txt": `first\n${line}\n` });
  const pieces = [];
  for (let place = { from: 1 }; place; ) {
    const last = (await call("read", { path: "a.txt", ...place })).split("\n").at(-1);
    const [piece, from, column] = last.split(/… \(.*from: (\d+), column: (\d+)\.\)/);
    pieces.push(piece);
    place = from && { from, column };
  }
  expect(pieces.join("")).toBe(line);
  expect(pieces.filter((piece) => !piece.isWellFormed())).toEqual([]);
});
