import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { Question } from "../../sprints/clarification-gate.js";
import type { PostedAnswer } from "../board/routes.js";
import { List, runRows } from "./board-page.js";
import { FeedbackForm } from "./feedback-form.js";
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
            <Badge state={spec.shown} />
          </div>
          <p class="sub">
            {spec.file} · version {spec.version}
          </p>
          <p class="prose">{spec.description}</p>
          {spec.questions.length > 0 && (
            <Section title="Questions" count={spec.questions.length}>
              {spec.questions.map((question) => (
                <QuestionForm
                  key={question.questionId}
                  file={file}
                  question={question}
                  onAnswered={() => setAnswers((count) => count + 1)}
                />
              ))}
            </Section>
          )}
          <Command text={spec.next} />
          {spec.starting.length + spec.runs.length > 0 && <List title="Runs" rows={runRows(spec, [spec])} />}
          {spec.runs.some(({ progress }) => progress.done > 0) &&
            spec.starting.length === 0 &&
            spec.runs[0]?.state !== "running" && (
              <FeedbackForm file={file} onStarted={() => setAnswers((count) => count + 1)} />
            )}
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

/** It keeps its place once answered, so that a second tap meets no other question, and the answer can be changed. */
function QuestionForm({ file, question, onAnswered }: Props): JSX.Element {
  const { questionId, options, recommendation, answer: replaces } = question;
  const [chosen, setChosen] = useState<number>();
  // A draft outlives leaving the page.
  const draft = `${file}#${questionId}`;
  const [words, setWords] = useState(sessionStorage.getItem(draft) ?? "");
  const [problems, setProblems] = useState<Diagnostic[]>();
  const [isSending, setSending] = useState(false);

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const option = chosen === undefined ? undefined : options[chosen];
    const choice = option && (words.trim() ? option.description || option.label : option.label || option.description);
    const answer = [choice, words.trim()].filter(Boolean).join(" — ");
    setSending(true);
    const said = await askServer("answer", {}, { file, questionId, answer, replaces } satisfies PostedAnswer);
    setSending(false);
    setProblems(said.problems);
    onAnswered();
    if (said.problems) return;
    sessionStorage.removeItem(draft);
    setWords("");
    setChosen(undefined);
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
          {chosen !== undefined && (
            <button type="button" class="quiet" onClick={() => setChosen(undefined)}>
              No choice
            </button>
          )}
          <button type="submit" disabled={isSending || (chosen === undefined && !words.trim())}>
            {replaces ? "Change answer" : "Answer"}
          </button>
        </div>
      </fieldset>
      {replaces && <p class="notice good">Answered: {replaces}</p>}
      <Problems list={problems} />
    </form>
  );
}
