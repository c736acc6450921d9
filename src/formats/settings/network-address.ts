/** `HOST[:PORT]`, as `--allow-net` takes it. An IPv6 host is in brackets, and comes back without them. */
export function readNetworkAddress(text: string): { host: string; port?: number } | undefined {
  const [, bracketed, plain, digits] = /^(?:\[([\da-f:.]+)\]|(\w[\w.-]*))(?::(\d{1,5}))?$/i.exec(text) ?? [];
  const [host, port] = [(bracketed ?? plain)?.toLowerCase(), digits === undefined ? undefined : Number(digits)];
  return host === undefined || port === 0 || (port ?? 0) > 65_535 ? undefined : { host, port };
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/.test(host);
}

/** As a client may spell it: also in a URL's brackets, or as the address on which a server listens. */
export function isThisMachine(host: string): boolean {
  return isLoopback(host) || host === "[::1]" || host === "0.0.0.0";
}
