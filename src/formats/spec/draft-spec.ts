import { plainLine } from "../plain-text.js";
import { isQuoted } from "../quoted-text.js";
import { isTestable } from "./criterion-marks.js";
import { sentenceBreak } from "./spec-definition.js";
import type { Feature } from "./spec-schema.js";

export interface FeatureDraft {
  title: string;
  description: string;
  priority?: Feature["priority"];
  /** With or without their "AC1:". */
  criteria: string[];
  /** By position: the first feature is feat-1. */
  dependencies?: string[];
}

export interface SpecDraft {
  specId: string;
  title: string;
  description: string;
  mode: "greenfield" | "brownfield";
  preset?: string;
  now: Date | string;
  features: FeatureDraft[];
  nonFunctionalRequirements?: (string | { requirement: string; category?: string; verificationMethod?: string })[];
  constraints?: string[];
  assumptions?: string[];
  outOfScope?: string[];
  questions?: string[];
  techNotes?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
}

/** A short request stands in each feature's description. A long or quoted one is kept once, as `metadata.request`. */
export const standsApart = (request: string): boolean => request.length > 2000 || isQuoted(request);

export type DraftedSpec = ReturnType<typeof draftSpec>;

/** A PlanSpec that follows its definition to the letter, provided that a test can decide each criterion. */
export function draftSpec(draft: SpecDraft) {
  const { specId, mode, preset, constraints = [], assumptions = [], outOfScope = [], techNotes, metadata } = draft;
  const now = new Date(draft.now).toISOString();
  const name = plainLine(draft.title, 80);
  const title = name.length < 3 ? `Feature ${name}`.trim() : name;
  const features = draft.features.map(featureOf);
  const questions = (draft.questions ?? []).map((text) => plainLine(text)).filter(Boolean);
  const isVague = features.some(({ acceptanceCriteria }) => !acceptanceCriteria.every(isTestable));
  return {
    specId,
    version: 1,
    createdAt: now,
    updatedAt: now,
    title,
    description: twoOrThreeSentences(draft.description, title),
    mode,
    ...(preset && { preset }),
    status: questions.length > 0 ? "needs-clarification" : "draft",
    ambiguityScore: Math.min(10, 2 * questions.length + (isVague ? 2 : 0)),
    clarificationQuestions: questions.map((text, index) => ({
      questionId: `Q${index + 1}`,
      category: categoriseQuestion(text),
      question: /[?？؟]$/.test(text) ? text : `${text.replace(/[.!:;,]$/, "")}?`,
    })),
    assumptions,
    outOfScope,
    ...(constraints.length > 0 && { constraints }),
    features,
    nonFunctionalRequirements: (draft.nonFunctionalRequirements ?? []).map((given) => {
      const {
        requirement,
        category = "",
        verificationMethod,
      } = typeof given === "string" ? { requirement: given } : given;
      return {
        category: categoriseRequirement(category, requirement),
        requirement,
        verificationMethod: verificationMethod || "A test checks it.",
      };
    }),
    ...(techNotes && { techNotes }),
    ...(metadata && { metadata }),
  };
}

function featureOf(
  { title, description, priority = "must-have", criteria, dependencies = [] }: FeatureDraft,
  index: number,
) {
  const featureId = `feat-${index + 1}`;
  const name = plainLine(title) || featureId;
  const texts = criteria.map((text) => plainLine(text).replace(/^AC\d+: ?/, "")).filter(Boolean);
  const promised = texts.length > 0 ? texts : [plainLine(description) || name];
  return {
    featureId,
    title: name,
    description: description.trim() || name,
    priority,
    acceptanceCriteria: promised.map((text, position) => `AC${position + 1}: ${text}`),
    dependencies,
    estimatedComplexity: promised.length <= 3 ? "low" : promised.length <= 7 ? "medium" : "high",
  };
}

function twoOrThreeSentences(description: string, title: string): string {
  const line = plainLine(description) || title;
  const text = /[.!?。！？]["'”’)\]`]?$/.test(line) ? line : `${line.replace(/[:;,]$/, "")}.`;
  const breaks = [...text.matchAll(sentenceBreak)];
  const third = breaks[2];
  if (third) return text.slice(0, third.index + third[0].length).trim();
  return breaks.length > 0 ? text : `${text} It is done when tests prove the criteria of its features.`;
}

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
function categoriseRequirement(named: string, text: string): string {
  const kindOf = (words: string): string | undefined => requirementKinds.find(([, signs]) => signs.test(words))?.[0];
  return /reliab/i.test(named) ? "reliability" : (kindOf(named) ?? kindOf(text) ?? "reliability");
}

function categoriseQuestion(text: string): string {
  return questionKinds.find(([, signs]) => signs.test(text))?.[0] ?? "other";
}

/** Stands in a feature's description between what was drafted and the request that it came from. */
export const beforeRequest = /\n\nThe (?:whole )?request(?:, of which this is one part)?: /;
