import { isThisMachine } from "./network-address.js";

/**
 * A server's address as people type or paste it (no scheme, a last slash, a whole endpoint), in one spelling.
 * Undefined when it is not a plain web address.
 */
export function serverAddress(typed: string): string | undefined {
  const text = typed.trim();
  const hasScheme = text.includes("://");
  const candidate = hasScheme ? text : `http://${text}`;
  if (!URL.canParse(candidate) || /^\d+$|\s/.test(text)) return undefined;
  const url = new URL(candidate);
  if (!["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search) return undefined;
  if (!hasScheme && !/:\d/.test(text) && !isOnThisMachine(url.href)) url.protocol = "https:";
  const path = url.pathname.replace(/\/+/g, "/").replace(/(\/(chat\/completions|messages|models))?\/?$/, "");
  return url.origin + path;
}

/** Goes by the address alone: a name that resolves to this machine now may not at the next lookup. */
export function isOnThisMachine(address: string): boolean {
  return isThisMachine(new URL(address).hostname);
}
