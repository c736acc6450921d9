import { createHash, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { writeAtomically } from "../../workspace/write-atomically.js";

/** Gives what may be shown of one of the user's settings. */
type StandIn = (value: string, key: string) => string;

const secretWord =
  /secret|passw|passphrase|token|credential|private|apikey|signature|webhook|mnemonic|((?<!by|com)pass|(?<!hot|mon)key|pwd)$|(^|[_.-])(keys?|pass|pwd?|pat|pin|salt|pepper|auth|seed|sid|hash|license)($|[_.-])/i;
/** Such a setting is about a secret, and is none itself. */
const aboutWord =
  /(^|[_.-])(ur[il]s?|endpoint|host|port|domain|path|file|dir|name|user(name)?|email|header|prefix|type|mode|method|driver|provider|backend|scheme|strategy|alg(orithm)?|issuer|audience|ttl|lifetime|timeout|duration|expir\w+|age|length|size|limit|rounds|tokens|ms|seconds|minutes|hours|days)$/i;
const noSecret = /^(true|false|yes|no|on|off|null|none|[01]|)$/i;
const reference = /^\$(\{\w+\}|[A-Z]+_[A-Z_]+)$/;
const vendorPrefix =
  /^((sk|pk|rk|whsec|gh[pousr]|github_pat|glpat|xox[a-z]|re|hf|npm)[_-]((live|test|proj|ant)[_-])?|base64:|SG\.|AKIA|AIza|eyJ)/;

const pem = /-----BEGIN ([A-Z ]+)-----[\s\S]*?(?:-----END \1-----|$)/;
const login = /(?<=:\/\/)(?:([^\s:/@]*):(\S*)|([^\s:/@]+))(?=@)|^([^\s:/@]*):(\S*)(?=@(?:tcp|unix)\()/;
const pair = /(?<![\w.-])([\w.-]+)("?[=:] ?["']?)(?!\/\/)([^\s&;,"']+)/;
const word = /[\w+-]{8,}=*/;
const part = new RegExp([pem, login].map(({ source }) => source).join("|"), "g");

/**
 * A made-up secret follows from the project and the name under which it is first met, so that it is the same in each
 * run. Of the real one it has only the length, the kind of alphabet and a vendor's prefix.
 */
export function createStandIn(root: string): StandIn {
  const madeUp = new Map<string, string>();
  const replace = (secret: string, key: string): string => {
    if (noSecret.test(secret) || reference.test(secret)) return secret;
    if (!madeUp.has(secret)) madeUp.set(secret, sameShape(secret, `${root}\0${key}`));
    return madeUp.get(secret) ?? "";
  };
  const inText = (text: string, key: string): string =>
    text
      .replace(new RegExp(word, "g"), (one) => (looksRandom(one) || madeUp.has(one) ? replace(one, key) : one))
      .replace(/(?<=\bBearer )[^\s"']+/g, (token) => replace(token, key))
      .replace(new RegExp(pair, "g"), (whole, name: string, sign: string, value: string) =>
        isSecretName(name) ? name + sign + replace(value, `${key}.${name}`) : whole,
      );

  return (value, key) => {
    if (isSecretName(key) && !pem.test(value) && !/^\w[\w+]*:\/\/|^\{"/.test(value)) return replace(value, key);
    if (/^[\w+/-]{20,}=*$/.test(value) && !value.startsWith("/") && looksRandom(value)) return replace(value, key);
    let [shown, end] = ["", 0];
    for (const found of value.matchAll(part)) {
      const [whole, label, urlUser, urlPassword, token, dsnUser, dsnPassword] = found;
      shown += inText(value.slice(end, found.index), key);
      end = found.index + whole.length;
      if (label !== undefined) shown += standInPem(whole, label, root);
      // Alone before the @, it is a database's user or a token.
      else if (token !== undefined) shown += /^(postgres|mysql|maria)/.test(value) ? token : replace(token, key);
      else shown += `${inText(urlUser ?? dsnUser ?? "", key)}:${replace(urlPassword ?? dsnPassword ?? "", key)}`;
    }
    return shown + inText(value.slice(end), key);
  };
}

export const isSecretName = (key: string): boolean => secretWord.test(key) && !aboutWord.test(key);

/** For a secret that the project leaves to each installation. */
export const madeUpSecret = (root: string, key: string): string => sameShape("a".repeat(64), `${root}\0${key}`);

/** Words and numbers change between letters, capitals and digits far less often than chance does. */
function looksRandom(text: string): boolean {
  if (text.length >= 16 && (vendorPrefix.test(text) || /^[\da-f-]+$/i.test(text))) return true;
  return text.split(/[_-]/).some((piece) => {
    const changes = piece.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
    return piece.length >= 24 || (piece.length >= 8 && changes >= Math.max(3, piece.length / 6));
  });
}

function sameShape(secret: string, seed: string): string {
  const prefix = (secret.length >= 16 && vendorPrefix.exec(secret)?.[0]) || "";
  const rest = secret.slice(prefix.length);
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(rest);
  const [digits, capitals] = ["0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const alphabets = [digits, `${digits}abcdef`, `${digits}ABCDEF`, digits + capitals];
  const characters = [...(isUuid ? rest.replaceAll("-", "") : rest)];
  const alphabet =
    alphabets.find((one) => characters.every((character) => one.includes(character))) ??
    digits + capitals + capitals.toLowerCase();
  const bytes = createHash("shake256", { outputLength: rest.length }).update(seed).digest();
  const text = Array.from(bytes, (byte) => alphabet[byte % alphabet.length]).join("");
  if (isUuid) return text.replace(/^(.{8}).(.{4})..(.{3})..(.{3})./, "$1-$2-4$3-8$4-");
  // Strict readers of base64 want the last bits to be zero.
  const padding = rest.length % 4 === 0 ? (/={1,2}$/.exec(rest)?.[0].replace(/^/, "A") ?? "") : "";
  return prefix + text.slice(0, rest.length - padding.length) + padding;
}

/** A key of the same type. The private and the public one of a type are a pair, so what one signs the other accepts. */
function standInPem(block: string, label: string, root: string): string {
  if (label === "CERTIFICATE" && block.endsWith("-----")) return block;
  const isEscaped = block.includes("\\n");
  const { type, curve } = typeOfKey(block.replaceAll("\\n", "\n"));
  const file = path.join(projectCacheFolder(root, "stand-in-keys"), `${type}${curve}.pem`);
  if (!existsSync(file)) writeAtomically(file, generateKey(type, curve).export({ type: "pkcs8", format: "pem" }));
  const key = readFileSync(file, "utf8");
  const text = label.includes("PUBLIC") ? String(createPublicKey(key).export({ type: "spki", format: "pem" })) : key;
  return isEscaped ? text.trim().replaceAll("\n", "\\n") : text.trim();
}

function typeOfKey(text: string): { type: string; curve: string } {
  try {
    const { asymmetricKeyType = "rsa", asymmetricKeyDetails } = createPublicKey(text);
    return { type: asymmetricKeyType, curve: asymmetricKeyDetails?.namedCurve ?? "" };
  } catch {
    // Encrypted, or in a form of another tool's.
    return { type: "rsa", curve: "" };
  }
}

function generateKey(type: string, namedCurve: string): KeyObject {
  if (type === "ed25519") return generateKeyPairSync(type).privateKey;
  if (type === "ec") return generateKeyPairSync(type, { namedCurve }).privateKey;
  return generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
}
