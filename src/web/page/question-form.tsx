import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Question } from "../../actions/answer.js";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { PostedAnswer } from "../board/post-answer.js";
import { askServer } from "./ask-server.js";
import { Problems } from "./parts.js";

interface Props {
  file: string;
  question: Question;
  onAnswered(): void;
}

export function QuestionForm({ file, question, onAnswered }: Props): JSX.Element {
  const { questionId, options, recommendation } = question;
  const [chosen, setChosen] = useState<number>();
  const [words, setWords] = useState("");
  const [problems, setProblems] = useState<Diagnostic[]>();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const option = chosen === undefined ? undefined : options[chosen];
    const answer = option ? option.label || option.description : words;
    const said = await askServer("answer", {}, { file, questionId, answer } satisfies PostedAnswer);
    setProblems(said.problems);
    if (!said.problems) onAnswered();
  }

  return (
    <form class="card question" onSubmit={submit}>
      <fieldset>
        <legend>
          <span class="dim">{questionId}</span> {question.question}
        </legend>
        {options.map(({ label, description }, index) => (
          <label class="option">
            <input type="radio" name="option" checked={chosen === index} onChange={() => setChosen(index)} />
            <b>{label}</b> {description}
          </label>
        ))}
        {recommendation && <p class="sub">Recommended: {recommendation}</p>}
        <div class="reply">
          <input
            type="text"
            aria-label={`Your own answer to ${questionId}`}
            placeholder={options.length > 0 ? "Or in your own words" : "Your answer"}
            value={words}
            onInput={({ currentTarget }) => {
              setWords(currentTarget.value);
              setChosen(undefined);
            }}
          />
          <button type="submit">Answer</button>
        </div>
      </fieldset>
      <Problems list={problems} />
    </form>
  );
}
