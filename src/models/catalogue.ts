import type { Usage } from "./model.js";

/** What the catalogue, Pydantic's genai-prices, says of a model. Its data is bundled: nothing is fetched. */
export interface Listing {
  contextTokens?: number;
  /** In US dollars, by today's price and the tier that a prompt of this size is in. */
  costOf(usage: Usage): number;
}

/** A provider's model. It has no listing if it is newer than the catalogue. */
interface Hosted {
  provider: string;
  listing?: Listing;
}

interface Place {
  /** Where the user named one. The address is then only the way to it. */
  provider?: string;
  baseUrl: string;
}

/** Undefined for a server that is no provider's, such as the user's own. */
export async function lookUp(place: Place, name = ""): Promise<Hosted | undefined> {
  if (!mayBeHosted(place)) return undefined;
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  const providerId = place.provider ?? findProvider({ providerApiUrl: place.baseUrl })?.id;
  if (providerId === undefined) return undefined;
  const listed = calcPrice({}, name, { providerId });
  if (!listed) return { provider: providerId };
  // A router lists few windows, but names a model by its maker.
  const [maker, ownName] = name.split("/");
  const contextTokens =
    listed.model.context_window ??
    (ownName === undefined ? undefined : calcPrice({}, ownName, { providerId: maker })?.model.context_window);
  const costOf = (usage: Usage): number => {
    const { fresh, read, written } = splitPrompt(usage);
    const counts = {
      input_tokens: fresh + read + written,
      cache_read_tokens: read,
      cache_write_tokens: written,
      output_tokens: Math.max(0, usage.completionTokens),
    };
    return (calcPrice(counts, name, { providerId }) ?? listed).total_price;
  };
  return { provider: providerId, listing: { contextTokens, costOf } };
}

/** No provider speaks plain HTTP, so a local server never waits for the catalogue to load. */
function mayBeHosted({ provider, baseUrl }: Place): boolean {
  return provider !== undefined || baseUrl.startsWith("https:");
}

/** A prompt's tokens by what the cache did with them. None is below zero, whatever a server reports. */
export function splitPrompt(usage: Usage): Record<"fresh" | "read" | "written", number> {
  const read = Math.max(0, usage.cachedTokens ?? 0);
  const written = Math.max(0, usage.cacheWriteTokens ?? 0);
  return { fresh: Math.max(0, usage.promptTokens - read - written), read, written };
}
