import type { Price, Settings } from "../config/settings.js";
import { error, Refusal } from "../formats/diagnostic.js";
import type { Model } from "./model.js";

/** Puts a cost on each reply, flawed ones too. Cached tokens count in full, so the cost errs on the high side. */
export function withPrice(model: Model, price: Price | undefined): Model {
  if (price === undefined) return model;
  const ask: Model["ask"] = async (request) => {
    const result = await model.ask(request);
    if (result.kind === "stop") return result;
    const { promptTokens, completionTokens } = result.usage;
    return { ...result, usd: (promptTokens * price.input + completionTokens * price.output) / 1e6 };
  };
  return { ...model, ask };
}

/** A money budget that nothing counts towards would never stop a run. */
export function requirePrice({ budget, builder, planner, stronger }: Settings): void {
  if (budget.usd === undefined || [builder, planner, stronger].some((source) => source?.price)) return;
  const fix =
    "give --price, --planner-price or --stronger-price: US dollars for a million tokens in and out, as in 3,15";
  throw new Refusal(error("no_price", "--max-usd needs a price, and no model has one", { fix }));
}
