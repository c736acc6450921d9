import { expect, test } from "vitest";
import * as z from "zod/mini";
import { orderSchema } from "./order.js";

test("a worker learns that only a browser test proves a criterion", () => {
  const { criteria } = orderSchema.shape.sprints.def.element.shape;
  const asked = { id: "AC1", text: "", feature: "", mustHave: true, testIds: [], method: "test", needsBrowser: true };
  expect(z.parse(criteria, [asked])).toEqual([asked]);
});
