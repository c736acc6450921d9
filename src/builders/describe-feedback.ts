import { fenceText } from "../formats/plain-text.js";
import { isQuoted } from "../formats/quoted-text.js";
import { readPrompt } from "../models/read-prompt.js";

/** What reviewers said of a sprint, for whoever changes it. Empty if they said nothing. */
export function describeFeedback({ feedback = [] }: { feedback?: string[] } = {}): string {
  return feedback.length > 0 ? readPrompt("revise/feedback", { feedback: showWords(...feedback) }) : "";
}

/** People's words, each set apart. Those of other people come with what that means. */
export function showWords(...texts: string[]): string {
  const caution = texts.some((text) => isQuoted(text)) ? [readPrompt("revise/quoted")] : [];
  return [...caution, ...texts.map((text) => fenceText(text))].join("\n\n");
}
