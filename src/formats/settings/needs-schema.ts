import * as z from "zod";

export const needsShape = { prepare: z.string("a command").optional() };
