import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Badge, Command, Problems, Section, Title } from "./parts.js";
import { QuestionForm } from "./question-form.js";
import { useView } from "./use-view.js";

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
