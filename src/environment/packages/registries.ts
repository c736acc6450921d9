import { loginsIn } from "../variables.js";
import type { Manifests } from "./manifests.js";
import type { Ecosystem } from "./package-manager.js";
import { textOf } from "./user-folders.js";

/** All that a manager is given in order to reach its registries, and nothing else is. */
interface Access {
  /** As `HOST:PORT`. */
  addresses: string[];
  files: string[];
  variables: NodeJS.ProcessEnv;
  redact(text: string): string;
}

const connection = /^((HTTPS?|NO|ALL)_PROXY|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)|NETRC)$/i;
const url = /https?:\/\/[^\s"',|;<>\]]+/g;
/** In a manifest or a lockfile, as against a home page or a link for donations. */
const namesRegistry =
  /"resolved":|^\s*resolved |tarball:|\b(url|registry|index)\s*=|index-url|find-links|^-[if] |"@[^"]*", "http/;
const secretSetting = /(?:token|password|_auth|authident|secret)["']?[ \t]*[=: ][ \t]*["']?([^\s"']{6,})/gi;

/** The registries are the defaults, and those that the user or the base names. A change can name none. */
export function readAccess({ registries, manifests, settings }: Ecosystem, base: Manifests, passEnv: string[]): Access {
  const configured = registries.files();
  const texts = configured.map((file) => textOf(file).replace(/^\s*[#;].*/gm, ""));
  const mentioned = texts.flatMap((text) => [...text.matchAll(/\$\{?(\w+)/g)].map(([, name]) => name));
  const isGiven = (name: string): boolean =>
    connection.test(name) || registries.variables.test(name) || mentioned.includes(name) || passEnv.includes(name);
  const variables = Object.fromEntries(Object.entries(process.env).filter(([name]) => isGiven(name)));
  const users = [...texts, ...Object.entries(variables).map((entry) => entry.join("="))].join("\n");

  const ofBase = [...base.files.keys()].flatMap((file) => {
    if (settings?.test(file)) return /\.c?js$/.test(file) ? [] : base.text(file).replace(/^\s*[#;].*/gm, "");
    const lines = manifests.test(file) ? base.text(file).split("\n") : [];
    return lines.filter((line) => namesRegistry.test(line));
  });
  const urls = [...registries.defaults, users, ...ofBase].flatMap((text) => text.match(url) ?? []);
  const certificates = [...users.matchAll(/(?:ca_?file|cainfo|cert|CaFilePath)\w*["']?\s*[=: ]\s*["']?(\/[^\s"']+)/gi)];

  const logins = loginsIn(users).map((login) => login.slice(login.indexOf(":") + 1, -1));
  const secrets = [...[...users.matchAll(secretSetting)].map(([, secret = ""]) => secret), ...logins];
  return {
    addresses: [...new Set(urls.flatMap(addressOf))],
    files: [...configured, ...certificates.flatMap(([, file]) => file ?? [])],
    variables,
    redact: (text) =>
      secrets
        .filter(({ length }) => length >= 6)
        .reduce((so, secret) => so.replaceAll(secret, "***"), withoutLogins(text)),
  };
}

function addressOf(text: string): string[] {
  if (!URL.canParse(text)) return [];
  const { hostname, port, protocol } = new URL(text);
  return /^[\w.-]+$/.test(hostname) ? [`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`] : [];
}

export function withoutLogins(text: string): string {
  return text.replace(/(?<=https?:\/\/)[^/\s@"']{1,2000}@/g, "");
}
