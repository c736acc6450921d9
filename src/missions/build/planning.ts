import { existsSync } from "node:fs";
import path from "node:path";
import { clipText } from "../../builders/repository/clip-text.js";
import { describeRepository } from "../../builders/repository/describe-repository.js";
import { askAfterLooking } from "../../builders/tools/looking.js";
import { isError } from "../../builders/tools/tool.js";
import { editJson } from "../../formats/json/edit-json.js";
import { plainLine } from "../../formats/plain-text.js";
import { isQuoted, unquoted } from "../../formats/quoted-text.js";
import { standsApart } from "../../formats/spec/draft-spec.js";
import { feedBack, type Rejection } from "../../models/ask-until-valid.js";
import {
  estimatePrompt,
  estimateTokens,
  type Message,
  type ModelRequest,
  type Reply,
  type Stop,
} from "../../models/model.js";
import { readPrompt } from "../../models/read-prompt.js";
import { readText } from "../../workspace/read-text.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import { createFeature, fillFeature } from "../create-feature.js";
import { defaultMission, featuresFolder, featureText, findFeature } from "../find-feature.js";
import { loadMission } from "../load-step.js";
import { insideProject } from "../progress.js";
import type { BuildRecord } from "./build-record.js";

export interface Planning {
  root: string;
  request: string;
  record: BuildRecord;
  planner: Planner;
  hint?: string;
  /** The project's gates, which a criterion may be given to. */
  gates: { name: string; command: string }[];
  /** The project is empty, and will be set up before the first sprint. */
  setsUp?: boolean;
  /** The user said --yes, so a question would stop a build that was meant to run alone. */
  unattended?: boolean;
  onNotice?(message: string): void;
  /** Says what the wait that now begins is for. */
  onStage?(stage: string): void;
}

/**
 * Puts the repository before `parts`, in at most `most` tokens. A third of the window stays free for the reply and a
 * rejection. The size moves in steps, so that requests in a row mostly start alike and a server can reuse its cache.
 */
export async function openingMessages(
  { root, request, planner, hint, gates, setsUp, unattended }: Planning,
  instructions: string,
  parts: string[],
  most: number,
): Promise<Message[]> {
  const commands = gates.map(({ name, command }) => `${name} (\`${command}\`)`).join(", ") || "none";
  const setting = planner.isTiny
    ? []
    : [
        setsUp ? readPrompt("build/empty") : `The project's gates: ${commands}.`,
        unattended && readPrompt("build/unattended"),
      ];
  if (isQuoted(request)) setting.push(readPrompt("revise/quoted"));
  const results = clipText([...planner.seen].join("\n\n"), planner.contextTokens / 3);
  const seen = results && readPrompt("build/seen", { results });
  const around = (repository: string): Message[] => [
    { role: "system", content: instructions },
    {
      role: "user",
      content: [repository, seen, ...setting, hint && `Advice from the user: ${hint}`, ...parts]
        .filter(Boolean)
        .join("\n\n"),
    },
  ];
  // A window that is only assumed must not let a long request crowd the repository out.
  const window = planner.knownWindow ?? planner.contextTokens + estimateTokens(request) * 1.5;
  const room = (window * 2) / 3 - estimatePrompt(around(""));
  const tokens = Math.min(most, Math.floor(room / 250) * 250);
  return around(tokens > 0 ? await describeRepository(root, request, tokens) : "");
}

type Question = Pick<ModelRequest, "schema" | "temperature" | "expectedTokens">;

/** Gives a way to ask for one answer, again if need be. A planner that can looks first, and keeps what it has seen. */
export function openConversation(
  { root, planner, setsUp, onNotice }: Planning,
  opening: Message[],
): (question: Question, last?: Rejection) => Promise<Reply | Stop> {
  let seen = opening;
  let asked = false;
  const askAloud = async (request: ModelRequest): Promise<Reply | Stop> => {
    const reply = await planner.ask(request);
    if (reply.kind === "reply")
      for (const { name, input } of reply.calls ?? []) onNotice?.(`  ${name} ${input.slice(0, 120)}`);
    return reply;
  };
  return async (question, last) => {
    const shown = feedBack(last, "build/repair", planner.contextTokens / 2);
    const messages = [...seen, ...shown];
    // One that had no use for the tools is better served by the schema, which cannot be sent with them.
    const offersTools = planner.canLook && !setsUp && !(asked && question.schema && seen === opening);
    asked = true;
    if (!offersTools) return planner.ask({ ...question, messages });
    const sight = { root, folder: root, contextTokens: planner.knownWindow };
    const looked = await askAfterLooking(askAloud, sight, { ...question, messages });
    if (looked === undefined) {
      planner.canLook = false;
      return planner.ask({ ...question, messages: [...opening, ...shown] });
    }
    if (looked.messages.length > messages.length) seen = looked.messages;
    for (const { role, content } of looked.messages)
      if (role === "tool" && !isError(content)) planner.seen.add(content);
    return looked.reply;
  };
}

/** Whoever does the planning. All that `build` asks goes through here. */
export interface Planner {
  /** The window of one request. */
  readonly contextTokens: number;
  /** The same, unless that is only assumed. */
  readonly knownWindow: number | undefined;
  readonly isTiny: boolean;
  readonly isSmall: boolean;
  /** Whether to offer it tools. It turns false once its server has refused them. */
  canLook: boolean;
  /** What its tools have shown it, which later steps are told and need not look up again. */
  readonly seen: Set<string>;
  ask(request: ModelRequest): Promise<Reply | Stop>;
}

export const maxAttempts = 3;

export function gaveUp(what: string, problems: string[], fix = "name a stronger --planner-model"): Stop {
  const reason = [`the planner gave no usable ${what} in ${maxAttempts} attempts`, ...problems].join("\n");
  return { kind: "stop", code: "planning_failed", reason, fix };
}

/** The name of the build's feature. It is recorded before its folder is made, so that a kill leaves no spare one. */
export async function featureOfBuild({ root, request, record }: Planning): Promise<string> {
  const { feature } = record.state;
  const has = (...parts: string[]): boolean => existsSync(path.join(root, featuresFolder, ...parts));
  if (feature !== undefined && has(feature, "meta.json")) return feature;

  loadMission(root, defaultMission);
  const details = { title: titleOf(request), mission: defaultMission, request: request.trim(), byBuild: true };
  record.save({ steps: [], open: undefined, ahead: [] });
  if (feature !== undefined && has(feature)) return (await fillFeature(root, feature, details)).name;
  return (await createFeature(root, details, (name) => record.save({ feature: name }))).name;
}

/** Once spec.md is written, its heading is the feature's title. */
export async function adoptHeading(root: string, name: string): Promise<void> {
  const feature = findFeature(root, name);
  const { readFeatureSpec } = await import("../../formats/feature/read-feature-spec.js");
  const { heading } = readFeatureSpec(featureText(root, feature, "spec.md"), `${feature.folder}/spec.md`);
  if (heading === "" || heading === feature.title) return;
  const file = `${feature.folder}/meta.json`;
  writeAtomically(
    insideProject(root, file),
    editJson(readText(root, file), [{ path: ["friendly_name"], value: heading }]),
  );
}

/** The request's `title:` line or first sentence, cut at a word. A long one may open with a document, whose lines are no sentences. */
function titleOf(given: string): string {
  const text = unquoted(given);
  const request = /^title:[ \t]*(\S.*)/i.exec(text)?.[1] ?? text;
  const start = standsApart(request) ? Math.max(0, request.search(/^\p{Lu}\p{Ll}* .*[.!?:]\r?$/mu)) : 0;
  const [sentence = ""] = plainLine(request.slice(start)).split(/(?<=[.!?]) /, 1);
  const title = sentence.length > 60 ? plainLine(sentence, 61).replace(/ \S*$/, "") : sentence.replace(/\.$/, "");
  return title.charAt(0).toUpperCase() + title.slice(1);
}
