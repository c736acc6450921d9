import * as z from "zod";

const units: Record<string, number> = { K: 1e3, M: 1e6, B: 1e9, T: 1e12 };

/** A model's size as servers label it: `360M`, `1.7B`, `26B-A4B`. Any other label, such as `8x7B`, says nothing. */
export const parameterCount = z
  .string()
  .transform((label) => {
    const [, digits, unit = ""] = /^(\d+(?:\.\d+)?)([KMBT])\b/.exec(label) ?? [];
    return Number(digits) * (units[unit] ?? 0) || undefined;
  })
  .optional()
  .catch(undefined);
