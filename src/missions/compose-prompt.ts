import { fenceText } from "../formats/fence-text.js";
import type { SpecFile } from "../specs/find-spec.js";
import { readAsset } from "../workspace/package-file.js";
import { fillSlots } from "./fill-slots.js";
import { featureText } from "./guard-deliverables.js";
import type { LoadedStep } from "./load-step.js";
import type { Walk } from "./open-walk.js";

/** A step's whole prompt: its template filled in, the outlines that it refers to, answers, and a review's objections. */
export function composePrompt({ root, feature, progress }: Walk, step: LoadedStep, spec?: SpecFile): string {
  const fill = (text: string): string => fillSlots(text, feature, spec);
  const { body } = step.template;
  const answers = progress.answers.map(({ input, answer }) => `- ${input}: ${answer}`).join("\n");
  const review = progress.reopened?.step === step.id ? progress.reopened.review : undefined;
  return [
    fill(body) || `# ${step.title}\n\n${step.description}`,
    !body.includes("$ARGUMENTS") && `## Request\n\n${feature.request}\n\nThe feature's folder is ${feature.folder}/.`,
    ...step.outlines.map(({ written, text }) => `## ${written}\n\n${fenceText(fill(text).trim())}`),
    answers && `## Answers\n\n${answers}`,
    review && readAsset("missions/reopened.md", { review, text: fenceText(featureText(root, feature, review).trim()) }),
  ]
    .filter(Boolean)
    .join("\n\n");
}
