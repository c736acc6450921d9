import * as z from "zod";
import type { ModelSource, Price, ServerSource, Settings } from "../config/settings.js";
import { error, Refusal } from "../formats/diagnostic.js";
import { type Listing, lookUp, splitPrompt } from "./catalogue.js";
import type { Reply, Usage } from "./model.js";

/** What a reply cost, flawed or not: as its provider says, else at the user's price, else at the catalogue's. */
export function costOf({ usage, usd }: Pick<Reply, "usage" | "usd">, price?: Price, listing?: Listing): Reply["usd"] {
  if (price === undefined) return usd ?? listing?.costOf(usage);
  // A gateway says zero for a model whose price it does not know.
  if (usd) return usd;
  const { fresh, read, written } = splitPrompt(usage);
  const shares = listing ? cacheShares(listing) : usualCacheShares;
  const { input, output, cacheRead = input * shares.read, cacheWrite = input * shares.written } = price;
  return (fresh * input + read * cacheRead + written * cacheWrite + usage.completionTokens * output) / 1e6;
}

/** Of the price of input. It is what Anthropic and OpenAI charge for most of their current models. */
const usualCacheShares = { read: 0.1, written: 1.25 };

function cacheShares({ costOf }: Listing): typeof usualCacheShares {
  const prompt: Usage = { promptTokens: 1000, completionTokens: 0 };
  const full = costOf(prompt);
  if (full === 0) return usualCacheShares;
  return {
    read: costOf({ ...prompt, cachedTokens: 1000 }) / full,
    written: costOf({ ...prompt, cacheWriteTokens: 1000 }) / full,
  };
}

const amount = z.number().nonnegative();
const bill = z.object({
  cost: amount,
  is_byok: z.boolean().nullish(),
  cost_details: z.object({ upstream_inference_cost: amount.nullish() }).nullish(),
});

/** The cost in a reply's `usage`, as OpenRouter gives it. With a key of the user's own there, that is only its fee. */
export function reportedCost(usage: unknown): number | undefined {
  const { data } = bill.safeParse(usage);
  return data && data.cost + ((data.is_byok && data.cost_details?.upstream_inference_cost) || 0);
}

const priceFlags = { builder: "--price", planner: "--planner-price", stronger: "--stronger-price" };
const priceHint = "US dollars for a million tokens in and out, as in 3,15";

/** A money budget holds only if every hosted model counts towards it, and would never stop a run if nothing did. */
export async function requirePrice(settings: Settings): Promise<void> {
  if (settings.budget.usd === undefined) return;
  let counts = false;
  for (const role of ["builder", "planner", "stronger"] as const) {
    const source = settings[role];
    counts ||= source?.price !== undefined;
    if (!source || source.price || (role !== "stronger" && settings.agents[role])) continue;
    for (const server of serversOf(source)) {
      const hosted = await lookUp(server, server.model);
      if (!hosted) continue;
      counts = true;
      if (hosted.listing || hosted.provider === "openrouter") continue;
      const message = `--max-usd needs a price, and the catalogue has none for ${server.model ?? "an unnamed model"} at ${hosted.provider}`;
      const fix = `check the model's name, or give ${priceFlags[role]}: ${priceHint}`;
      throw new Refusal(error("no_price", message, { fix }));
    }
  }
  if (counts) return;
  const fix = `give --price, --planner-price or --stronger-price: ${priceHint}`;
  throw new Refusal(error("no_price", "--max-usd needs a price, and no model has one", { fix }));
}

function serversOf(source: ModelSource): ServerSource[] {
  return source.kind === "pool" ? source.servers : source.kind === "server" ? [source] : [];
}
