import { resolveCommit, tryGit } from "../../workspace/git.js";

const trailer = /^[ \t]*Tests-Changed:(.*)$/gim;
const maxLength = 1000;

/** What the `Tests-Changed:` trailers of the commits since the base declare. */
export async function readDeclarations(root: string, base: string): Promise<{ test: string; reason: string }[]> {
  if ((await resolveCommit(root, base)) === undefined) return [];
  const { stdout } = await tryGit(root, ["log", "--no-show-signature", "--format=%B", `${base}..HEAD`, "--"]);
  return [...stdout.toString().matchAll(trailer)].flatMap(([, value = ""]) => readingsOf(value.trim()));
}

/** A test's name may hold ": " too, so every way to part `<test>: <reason>` is offered. */
function readingsOf(value: string): { test: string; reason: string }[] {
  const parted = [...value.slice(0, maxLength).matchAll(/: /g)].map(({ index }) => ({
    test: value.slice(0, index),
    reason: value.slice(index + 2).trim(),
  }));
  return [{ test: value, reason: "no reason given" }, ...parted];
}
