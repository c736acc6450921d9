import { expect, test } from "vitest";
import { guessPreset } from "./presets.js";
import { abridge } from "./set-up-sprint.js";

test.each([
  ["A REST API for a library's loans, with Fastify", "api-node"],
  ["a to-do API", "api-node"],
  ["Serve these endpoints with aiohttp", "python-api"],
  ["A web app where members log in", "react-vite"],
  ["A React shop on Next.js", "nextjs"],
  ["A Python client for the weather API", undefined],
  ["A React component library", undefined],
  ["A REST API in Go", undefined],
  ["A REST API that a frontend calls", "api-node"],
  ["add hours(n)", undefined],
])("%s has the preset %s", (words, preset) => {
  expect(guessPreset(words)).toBe(preset);
});

test("a plan settles what the request leaves open, by the frameworks that it names", () => {
  expect(guessPreset("a to-do API", "Serve it with FastAPI.")).toBe("python-api");
  expect(guessPreset("a shop with a REST API", "The pages are built by Vite.")).toBe("react-vite");
  expect(guessPreset("add hours(n)", "Express the public API in seconds.")).toBeUndefined();
});

test("a long request keeps its prose wherever that stands, and loses its listings", () => {
  const listing = "  /shelves:\n    get: {}\n".repeat(400);
  const fenced = `\`\`\`sql\n${"select 1;\n".repeat(900)}\`\`\`\n`;
  expect(abridge(`Serve this.\n${listing}Use port 81.\n${fenced}Start with run.sh.`)).toBe(
    "Serve this.\n  (…)\nUse port 81.\n(…)\nStart with run.sh.",
  );
  expect(abridge("word ".repeat(9000)).length).toBeLessThan(6100);
});
