const requirementKinds = [
  ["security", /secur|secret|credential|password|encrypt|privacy|permission|authenticat|authori[sz]/i],
  ["accessibility", /accessib|wcag|screen reader|keyboard|contrast|usab/i],
  ["performance", /perform|latency|throughput|wall-time|memory|speed|scalab|\d ?(?:ms|s|seconds?|milliseconds?)\b/i],
  ["maintainability", /maintain|coverage|lint|ruff|mypy|document|dependenc|readab|testab|quality/i],
] as const;

const questionKinds = [
  ["error-handling", /\b(?:errors?|fail\w*|invalid|retry|retries)\b/i],
  ["non-functional", /\b(?:latency|performance|throughput|how fast|uptime)\b/i],
  ["integrations", /\b(?:api|provider|webhook|third-party|oauth|sso)\b/i],
  ["data-model", /\b(?:schema|fields?|stored?|retention|database)\b/i],
  ["scope", /\bscope\b/i],
] as const;

/** The writer's own word for it counts before the requirement's text. */
export function categoriseRequirement(named: string, text: string): string {
  const kindOf = (words: string): string | undefined => requirementKinds.find(([, signs]) => signs.test(words))?.[0];
  return /reliab/i.test(named) ? "reliability" : (kindOf(named) ?? kindOf(text) ?? "reliability");
}

export function categoriseQuestion(text: string): string {
  return questionKinds.find(([, signs]) => signs.test(text))?.[0] ?? "other";
}
