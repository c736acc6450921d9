import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { Question } from "../../sprints/clarification-gate.js";
import type { PostedAnswer } from "../board/routes.js";
import { List, runRow } from "./board-page.js";
import { Badge, Command, Problems, Section, Title } from "./parts.js";
import { askServer, useView } from "./use-view.js";

export function SpecPage({ file }: { file: string }): JSX.Element {
  const [answers, setAnswers] = useState(0);
  const { view: spec, problems } = useView("spec", { file }, { every: 1500, after: answers });
  return (
    <main class="page narrow">
      <Problems list={problems} />
      {spec && (
        <>
          <div class="headline">
            <Title text={spec.title || spec.specId} />
            <Badge state={spec.status} />
          </div>
          <p class="sub">
            {spec.file} · version {spec.version}
          </p>
          <p class="prose">{spec.description}</p>
          <Command text={spec.next} />
          {spec.open.length > 0 && (
            <Section title="Open questions" count={spec.open.length}>
              {spec.open.map((question) => (
                <QuestionForm
                  key={question.questionId}
                  file={file}
                  question={question}
                  onAnswered={() => setAnswers((count) => count + 1)}
                />
              ))}
            </Section>
          )}
          {spec.runs.length > 0 && <List title="Runs" rows={spec.runs.map((run) => runRow(run, [spec]))} />}
          <Notes
            title="Answers"
            notes={spec.answered.map(({ question, answer }) => (
              <>
                <span class="sub">{question}</span>
                {answer}
              </>
            ))}
          />
          <Notes
            title="Features"
            notes={spec.features.map(({ featureId, title, priority, description, acceptanceCriteria }) => (
              <>
                <b>{title}</b> <span class="dim">{`${featureId} · ${priority}`}</span>
                <p class="prose">{description}</p>
                <ul class="criteria">
                  {acceptanceCriteria.map((criterion) => (
                    <li>{criterion}</li>
                  ))}
                </ul>
              </>
            ))}
          />
          <Notes title="Non-functional requirements" notes={spec.requirements} />
          <Notes title="Assumptions" notes={spec.assumptions} />
          <Notes title="Out of scope" notes={spec.outOfScope} />
        </>
      )}
    </main>
  );
}

function Notes({ title, notes }: { title: string; notes: (string | JSX.Element)[] }): JSX.Element | null {
  if (notes.length === 0) return null;
  return (
    <Section title={title} count={notes.length}>
      <ul class="card rows">
        {notes.map((note) => (
          <li>{note}</li>
        ))}
      </ul>
    </Section>
  );
}

interface Props {
  file: string;
  question: Question;
  onAnswered(): void;
}

function QuestionForm({ file, question, onAnswered }: Props): JSX.Element {
  const { questionId, options, recommendation } = question;
  const [chosen, setChosen] = useState<number>();
  // A draft outlives leaving the page.
  const draft = `${file}#${questionId}`;
  const [words, setWords] = useState(sessionStorage.getItem(draft) ?? "");
  const [problems, setProblems] = useState<Diagnostic[]>();

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const option = chosen === undefined ? undefined : options[chosen];
    const choice = option && (words.trim() ? option.description || option.label : option.label || option.description);
    const answer = [choice, words.trim()].filter(Boolean).join(" — ");
    const said = await askServer("answer", {}, { file, questionId, answer } satisfies PostedAnswer);
    setProblems(said.problems);
    if (said.problems) return;
    sessionStorage.removeItem(draft);
    onAnswered();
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
            placeholder={options.length > 0 ? "Your own words, alone or beside a choice" : "Your answer"}
            value={words}
            onInput={({ currentTarget }) => {
              setWords(currentTarget.value);
              sessionStorage.setItem(draft, currentTarget.value);
            }}
          />
          <button type="submit">Answer</button>
          {chosen !== undefined && (
            <button type="button" class="quiet" onClick={() => setChosen(undefined)}>
              No choice
            </button>
          )}
        </div>
      </fieldset>
      <Problems list={problems} />
    </form>
  );
}
