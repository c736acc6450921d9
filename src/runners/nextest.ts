import path from "node:path";
import { quote } from "shell-quote";
import * as z from "zod";
import { parseJson } from "../formats/json/parse-json.js";
import { readBytes } from "../workspace/read-text.js";
import { type CargoSuite, reportOfCargo } from "./cargo-test.js";
import type { Runner } from "./runner.js";
import { mapInnerCommands } from "./shell-commands.js";

const dropped = /^--(no-?capture|(no-)?fail-fast|max-fail=.*)$/;

const metadataSchema = z.object({
  packages: z.array(
    z.object({ name: z.string(), targets: z.array(z.object({ name: z.string(), src_path: z.string() })) }),
  ),
});
const eventSchema = z.object({
  type: z.literal("test"),
  event: z.string(),
  /** `package::target$module::test`, with `#2` after it on a retry. */
  name: z.string(),
  stdout: z.string().default(""),
});
const statuses = { ok: "passed", ignored: "skipped" } as const;

/** Its events name a test's target, and Cargo's metadata says which file that starts at. */
export const nextest: Runner = {
  name: "nextest",
  settings: { files: /^nextest\.toml$/ },
  notInstalled: /no such (sub)?command: `nextest`/,
  recognises: (words) => verbIndex(words) >= 0,

  instrument({ script, env }, { scratch }) {
    const [metadata, events] = ["metadata.json", "events.jsonl"].map((name) => quote([path.join(scratch, name)]));
    const instrumented = mapInnerCommands(script, (words) => {
      const verb = verbIndex(words);
      if (verb < 0) return undefined;
      const kept = words.filter((word, index) => index <= verb || !dropped.test(word));
      const command = kept.toSpliced(verb + 1, 0, "--no-fail-fast --message-format libtest-json").join(" ");
      return `( cargo metadata --no-deps --offline --format-version 1 >${metadata}; ${command} >>${events}\n)`;
    });
    const variables = { NEXTEST_EXPERIMENTAL_LIBTEST_JSON: "1", CARGO_TERM_COLOR: "never", RUST_BACKTRACE: "0" };
    return { script: instrumented, env: { ...env, ...variables } };
  },

  async readReport(setting, output) {
    const read = (name: string): string => readBytes(setting.scratch, name)?.toString() ?? "";
    const { packages = [] } = metadataSchema.safeParse(parseJson(read("metadata.json"), "").value).data ?? {};
    const suites = new Map<string, CargoSuite>();
    for (const line of read("events.jsonl").split("\n")) {
      const { data } = eventSchema.safeParse(parseJson(line, "").value);
      const [, crate, target, name] = /^(.+?)::(.+?)\$(.*?)(?:#\d+)?$/.exec(data?.name ?? "") ?? [];
      if (!data || name === undefined) continue;
      const source = packages.find((one) => one.name === crate)?.targets.find((one) => one.name === target)?.src_path;
      const suite = suites.get(`${crate} ${target}`) ?? { source: source ?? "Cargo.toml", tests: [] };
      // A test that starts and never ends has failed.
      const status = data.event === "ok" || data.event === "ignored" ? statuses[data.event] : "failed";
      suite.tests = [...suite.tests.filter((test) => test.name !== name), { name, status, output: data.stdout }];
      suites.set(`${crate} ${target}`, suite);
    }
    return reportOfCargo({ build: suites.size > 0 ? "" : output, suites: [...suites.values()] }, setting);
  },
};

function verbIndex(words: string[]): number {
  const isVerb = (word: string, index: number): boolean => /^(run|r)$/.test(word) && words[index - 1] === "nextest";
  return words.includes("cargo") ? words.findIndex(isVerb) : -1;
}
