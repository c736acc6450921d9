import fc from "fast-check";
import { expect, test } from "vitest";
import { jpeg, png } from "../../test/kit/pictures.js";
import { pictureOf } from "./picture.js";

test("a picture's size is read past whatever comes before it, and one that is cut short is none", () => {
  const side = fc.integer({ min: 1, max: 65_535 });
  fc.assert(
    fc.property(side, side, fc.uint8Array(), fc.nat(), (width, height, comment, cut) => {
      const bytes = jpeg(width, height, Buffer.from(comment));
      expect(pictureOf(bytes)).toMatchObject({ type: "image/jpeg", width, height });
      expect(pictureOf(png(width, height))).toMatchObject({ type: "image/png", width, height });
      expect(pictureOf(bytes.subarray(0, cut % (bytes.length - 4)))).toBeUndefined();
      expect(pictureOf(png(width, height).subarray(0, cut % 24))).toBeUndefined();
    }),
    { seed: 20270102 },
  );
});

test.each(["<svg/>", "\xff\xd8<p>a page, not a picture</p>", ""])("%j is no picture", (text) => {
  expect(pictureOf(Buffer.from(text, "latin1"))).toBeUndefined();
});
