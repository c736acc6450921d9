import { select, text } from "@clack/prompts";
import type { Interview } from "../actions/answer.js";
import { plainLine } from "../formats/plain-text.js";
import { keyboard } from "./keyboard.js";

const ownWords = -1;

/** Asks in the terminal. Ctrl-C and Escape give a symbol in place of a value. */
export const terminalInterview: Interview = {
  async chooseSpec(specs) {
    const options = specs.map(({ file, specId, title }) => ({
      value: file,
      label: plainLine(title),
      hint: plainLine(specId),
    }));
    const file = await select({ input: keyboard(), message: "Which spec?", options });
    return typeof file === "string" ? file : undefined;
  },

  async ask({ questionId, question, options, recommendation, answer }) {
    const notes = [recommendation && `recommended: ${recommendation}`, answer && `now: ${answer}`];
    const message = [`${questionId}: ${question}`, ...notes]
      .flatMap((line) => (line ? plainLine(line) : []))
      .join("\n");
    if (options.length > 0) {
      const listed = options.map(({ label, description }, value) => ({
        value,
        label: plainLine(`${label}) ${description}`),
      }));
      const chosen = await select({
        input: keyboard(),
        message,
        options: [...listed, { value: ownWords, label: "In my own words" }],
      });
      if (typeof chosen !== "number") return undefined;
      if (chosen !== ownWords) return options[chosen]?.label;
    }
    const typed = await text({
      input: keyboard(),
      message,
      validate: (value) => (value?.trim() ? undefined : "Type an answer, or press Escape"),
    });
    return typeof typed === "string" ? typed : undefined;
  },
};
