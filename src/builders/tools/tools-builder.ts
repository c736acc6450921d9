import type { Builder } from "../builder.js";

export const cannotCallTools = "cannot_call_tools";

export function toolsBuilder(_: { mayDecline: boolean }): Builder {
  return { build: async () => ({ kind: "stop", code: cannotCallTools, reason: "no tools are offered yet" }) };
}
