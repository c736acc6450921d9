import { expect, test } from "vitest";
import { slugOf } from "./slug-of.js";

test("accents fold, and a long title is cut between words", () => {
  expect(slugOf("Große Café-Menüs für alle", 20)).toBe("grosse-cafe-menus");
});

test("titles in other scripts get slugs of their own", () => {
  expect(slugOf("検索", 30)).toMatch(/^feature-[0-9a-f]{6}$/);
  expect(slugOf("検索", 30)).not.toBe(slugOf("поиск", 30));
});
