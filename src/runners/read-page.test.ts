import { expect, test } from "vitest";
import { jpeg } from "../../test/kit/pictures.js";
import { findView } from "../workspace/page-views.js";
import { readPage } from "./read-page.js";

const page = { url: "http://localhost/", errors: [] };

test("of what a test run sends, only a small picture is kept", () => {
  const keep = (bytes: Buffer) => readPage({ ...page, view: bytes.toString("base64") }, "passed").view;
  expect(findView(keep(jpeg(4, 3)))).toEqual(jpeg(4, 3));
  expect(keep(Buffer.from("<svg/>"))).toBeUndefined();
  expect(keep(Buffer.concat([jpeg(4, 3), Buffer.alloc(2 ** 20)]))).toBeUndefined();
});

test("a failing test's page is told briefly, and a passing one's not at all", () => {
  const errors = ["404 (http://localhost/favicon.ico)", ...Array(20).fill("wrong ".repeat(999))];
  const seen = { ...page, errors, snapshot: "- listitem\n".repeat(999) };
  const told = readPage(seen, "failed").page;
  expect(told).toMatch(/^The browser's console:\n- wrong.*listitem/s);
  expect(told.length).toBeLessThan(3200);
  expect(readPage(seen, "passed").page).toBeUndefined();
});
