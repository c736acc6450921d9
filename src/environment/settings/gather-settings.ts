import { existsSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { entriesOf, locateRepository, tryGit } from "../../workspace/git.js";
import { namesIn } from "../../workspace/lock.js";
import { folderFiles } from "../../workspace/project-files.js";
import { errorCode, pathInside, relativePath } from "../../workspace/project-path.js";
import type { Needs } from "../needs.js";
import type { Place } from "../provision.js";
import { isEnvFile, isSourced, mapValues, parseEnv, type Values } from "./env-file.js";
import { createStandIn, isSecretName, madeUpSecret } from "./stand-in.js";

/** A settings file, as the code is to see it but for the addresses of services. */
export interface SettingsSource {
  file: string;
  values: Values;
  /** The text that it was read from, which may be secret. */
  original: string;
  /** `given` is ours to write, `seen` is read as it is, and `absent` is an example that git would not ignore. */
  form: "given" | "seen" | "absent";
  /** Whether its values are variables too. */
  exported: boolean;
  origin: "file" | "stand-in" | "example";
}

const largestFile = 256 * 1024;
/** Unlike a key of somebody else's service, it works whatever its value is. */
const ownSecret =
  /^(?!.*(CLIENT|WEBHOOK|ACCESS_KEY|API_|OAUTH)).*(SECRET(_KEY(_BASE)?)?|(ENCRYPTION|SIGNING)_KEY|SALT)$/;

/** The user's ignored files, the tree's own, and the base's examples for those that the user has not made. */
export async function gatherSettings(place: Place, needs: Needs, carry: string[]): Promise<SettingsSource[]> {
  const { root, folder } = place;
  const users = await listIgnored(root);
  const wanted = needs.examples.filter(({ file }) => !users.includes(file) && !needs.envFiles.includes(file));
  const unmade = wanted.filter(({ file }) => !existsSync(path.join(root, file)));
  const committed = [...needs.envFiles, ...wanted.filter((one) => !unmade.includes(one)).map(({ file }) => file)];
  const ignored = await ignoredOf(
    root,
    unmade.map(({ file }) => file),
  );
  // Only a sandbox can show other content at the path of one of the user's files.
  const canWrite = place.confined || folder !== root;

  const standIn = createStandIn(root);
  const published = needs.examples.map(({ text }) => parseEnv(text));
  const ofUser = users.map((file): SettingsSource => {
    const source = sourceOf(file, readSmall(path.join(root, file)));
    if (!canWrite) return source;
    if (isNamed(file, place, carry))
      return { ...source, values: mapValues(source.values, (value) => intoCopy(value, place)), form: "given" };
    const values = mapValues(source.values, (value, key) => {
      // The last line of a key that was pasted without quotes reads as a name with no value.
      if (/^=*$/.test(value) && /^(?=.*[a-z])[a-zA-Z\d]+$/.test(key)) return undefined;
      if (published.some((example) => example[key] === value)) return intoCopy(value, place);
      return isSecretName(key) ? standIn(value, key) : intoCopy(value, place, (part) => standIn(part, key));
    });
    return { ...source, values, form: "given", origin: "stand-in" };
  });
  const ofExamples = unmade.map(({ file, text }): SettingsSource => {
    const values = completeSecrets(parseEnv(text), root);
    return {
      file,
      values,
      original: text,
      form: canWrite && ignored.includes(file) ? "given" : "absent",
      exported: true,
      origin: "example",
    };
  });
  const ofTree = committed.map((file) => sourceOf(file, readInside(folder, file)));
  return [...ofUser, ...ofExamples, ...ofTree];
}

/** A path into the checkout, such as an SQLite file's, leads into the copy instead. `show` is given the rest. */
function intoCopy(value: string, { root, folder }: Place, show = (part: string): string => part): string {
  if (value === root) return folder;
  return value.split(`${root}/`).map(show).join(`${folder}/`);
}

/** Makes up the secrets that an example or a workflow leaves empty, where any value will do. */
export function completeSecrets(values: Values, root: string): Values {
  const isLeftOpen = (key: string): boolean => ownSecret.test(key) && isSecretName(key);
  return mapValues(values, (value, key) => (value === "" && isLeftOpen(key) ? madeUpSecret(root, key) : value));
}

/** A file of a tree that may be a model's, where a link could lead to any file of the user's. */
export function readInside(folder: string, file: string): string {
  try {
    return pathInside(folder, file) === undefined ? "" : readSmall(path.join(folder, file));
  } catch (thrown) {
    if (errorCode(thrown) === undefined) throw thrown;
    return "";
  }
}

/** What cannot be read here, the code could not read in the checkout either. */
function readSmall(file: string): string {
  try {
    const stats = statSync(file);
    return stats.isFile() && stats.size <= largestFile ? readFileSync(file, "utf8") : "";
  } catch {
    return "";
  }
}

function sourceOf(file: string, original: string): SettingsSource {
  return {
    file,
    original,
    values: parseEnv(original),
    form: "seen",
    origin: "file",
    exported: isSourced(file, original),
  };
}

async function listIgnored(root: string): Promise<string[]> {
  const list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const { ok, stdout } = await tryGit(root, list);
  const files = ok ? [...entriesOf(stdout.toString()), ...(await listAbove(root))] : folderFiles(root).paths.sort();
  return files.filter(
    (file) => isEnvFile(file) && statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile(),
  );
}

/** A project below its repository's top may read those of the folders above it. The nearest comes first. */
async function listAbove(root: string): Promise<string[]> {
  const { prefix } = await locateRepository(root);
  const folders = [...prefix.matchAll(/\//g)].map((_, index) => "../".repeat(index + 1));
  const files = folders.flatMap((folder) => namesIn(path.join(root, folder)).map((name) => folder + name));
  return ignoredOf(root, files.filter(isEnvFile));
}

async function ignoredOf(root: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { stdout } = await tryGit(root, ["check-ignore", "-z", "--stdin"], { input: `${files.join("\0")}\0` });
  return entriesOf(stdout.toString());
}

/** A project's `carry` is other people's text, so it cannot hand the user's secrets to a model. */
function isNamed(file: string, { root, allowRead = [], byModel }: Place, carry: string[]): boolean {
  const full = path.join(root, file);
  const isAllowed = allowRead.some((entry) => `${full}/`.startsWith(path.join(path.resolve(root, entry), "/")));
  const globs = carry.map((entry) => relativePath(root, entry)).flatMap((glob) => [glob || ".", `${glob}/**`]);
  return isAllowed || (!byModel && picomatch.isMatch(file, globs, { dot: true }));
}
