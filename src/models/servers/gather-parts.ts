import type { LanguageModelV3StreamPart, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import type { OriginalReply, ReplyPart } from "../model.js";
import { parseOriginal } from "../original-reply.js";

type Growing = Omit<ReplyPart, "metadata"> & { metadata?: SharedV3ProviderMetadata };

/** Puts a stream's pieces together into the parts of a reply, each with what its provider last said of it. */
export function gatherParts(): { add(piece: LanguageModelV3StreamPart): void; original(): OriginalReply } {
  const parts: Growing[] = [];
  const open = new Map<string, Growing>();
  let metadata: SharedV3ProviderMetadata | undefined;
  return {
    add(piece) {
      switch (piece.type) {
        case "finish":
          metadata = piece.providerMetadata;
          return;
        case "tool-call":
          parts.push({ type: "call", text: "", metadata: piece.providerMetadata });
          return;
        case "text-start":
        case "text-delta":
        case "text-end":
        case "reasoning-start":
        case "reasoning-delta":
        case "reasoning-end": {
          const type = piece.type.startsWith("text") ? "text" : "reasoning";
          const begun = piece.type.endsWith("start") ? undefined : open.get(type + piece.id);
          const part: Growing = begun ?? { type, text: "" };
          if (!begun) parts.push(part);
          open.set(type + piece.id, part);
          if ("delta" in piece) part.text += piece.delta;
          part.metadata = piece.providerMetadata ?? part.metadata;
        }
      }
    },
    // As the journal will give it back.
    original: () => parseOriginal(JSON.stringify({ parts, metadata })),
  };
}
