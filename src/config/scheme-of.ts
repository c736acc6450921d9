const schemes = ["hf", "anthropic"] as const;

/** A model's name may say where the model lives: `hf:org/repo:quant`, `anthropic:name`. */
export function schemeOf(model: string): (typeof schemes)[number] | undefined {
  return schemes.find((scheme) => model.startsWith(`${scheme}:`));
}
