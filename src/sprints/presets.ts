import { execFile } from "node:child_process";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import { type Diagnostic, warning } from "../formats/diagnostic.js";
import { plainLine } from "../formats/plain-text.js";
import { findProgram } from "../workspace/find-program.js";
import { readAsset } from "../workspace/package-file.js";

/** The programs that each preset needs. Those that serve have a brief in assets/presets/. */
const presets = new Map<string, { programs: string[]; serves?: true }>([
  ["react-vite", { programs: ["node", "npm"], serves: true }],
  ["nextjs", { programs: ["node", "npm"], serves: true }],
  ["api-node", { programs: ["node", "npm"], serves: true }],
  ["python-api", { programs: ["python3", "uv"], serves: true }],
  ["solidity", { programs: ["forge"] }],
  ["anchor", { programs: ["anchor", "solana", "cargo"] }],
]);

/** Whether a project of this preset is a server, which a test can be seen to reach. */
export const serves = (preset = ""): boolean => presets.get(preset)?.serves === true;

/** What a builder is told of a preset, with the versions that the project must run on here. */
export async function describePreset(preset = ""): Promise<string> {
  const programs = presets.get(preset)?.programs ?? ["node", "python3"];
  const versions = (await Promise.all(programs.map(versionOf))).filter(Boolean).join(", ");
  const brief = serves(preset)
    ? [readAsset(`presets/${preset}.md`), readAsset("presets/server.md")]
    : [preset && `The preset is \`${plainLine(preset)}\`.`, readAsset("presets/other.md")];
  const machine = versions && `Whatever version is asked for, it must also run here, on ${versions}.`;
  return [...brief, machine].filter(Boolean).join("\n\n");
}

async function versionOf(name: string): Promise<string | undefined> {
  const program = findProgram(name);
  const said = program && (await promisify(execFile)(program, ["--version"], { cwd: tmpdir() }).catch(() => undefined));
  const version = said && /\d+\.\d+/.exec(said.stdout)?.[0];
  return version && `${name} ${version}`;
}

export function warnOfMissingTools(preset = ""): Diagnostic[] {
  const missing = presets.get(preset)?.programs.filter((name) => findProgram(name) === undefined) ?? [];
  if (missing.length === 0) return [];
  const message = `the preset ${preset} usually needs ${missing.join(" and ")}, which this machine lacks`;
  return [warning("preset_tools_missing", message, { fix: "install what is missing, or set-up may give up" })];
}

const signs = {
  otherLanguage: /\b(Golang|(in|with|a) Go|Rust|Java|Kotlin|Ruby|PHP|Elixir|Solidity|Spring Boot)\b|C#|\.NET\b/,
  python: /\b(python3?|fastapi|flask|django|aiohttp|sqlalchemy)\b/i,
  react: /\b(React|Vite)\b/,
  pages: /\b([Ww]eb ?(app(lication)?|site|page)|front-?end|single-page)\b/,
  server: /\b((rest(ful)?|http|json|graphql|web|api) (api|server|service)|endpoints?|fastapi|fastify|aiohttp|flask)\b/i,
  api: /\b(API|Express)\b/,
  tool: /\b(library|package|sdk|client|cli|command-line|script)\b/i,
};

const frameworks = /\b(FastAPI|Flask|aiohttp|Django|Fastify|Express(?! (the|an?|it)\b)|Vite|Next\.js)\b/g;

/**
 * The preset that a request calls for. A library, a command or a language with no brief has none.
 * A plan speaks of much else, so only the frameworks that it names count.
 */
export function guessPreset(request: string, plan = ""): string | undefined {
  const text = [request, ...(plan.match(frameworks) ?? [])].join("\n");
  const has = (sign: keyof typeof signs): boolean => signs[sign].test(text);
  if (has("otherLanguage")) return undefined;
  const isServer = has("server") || (has("api") && !has("tool"));
  if (has("python")) return isServer || has("pages") ? "python-api" : undefined;
  if (/\bnext\.?js\b/i.test(text)) return "nextjs";
  if (has("react") ? isServer || has("pages") || !has("tool") : has("pages") && !isServer && !has("tool"))
    return "react-vite";
  return isServer ? "api-node" : undefined;
}
