import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { Revision } from "../../formats/sprint/revision.js";
import { Problems, Section } from "./parts.js";
import { askServer } from "./use-view.js";

/** Feedback on a spec's landed work, and then the rewordings that it needs, for approval. */
export function FeedbackForm({ file, onStarted }: { file: string; onStarted(): void }): JSX.Element {
  // A draft outlives leaving the page.
  const draft = `${file}#feedback`;
  const [feedback, setFeedback] = useState(sessionStorage.getItem(draft) ?? "");
  const [quoted, setQuoted] = useState(sessionStorage.getItem(`${draft}-quoted`) === "true");
  const [revision, setRevision] = useState<Revision>();
  const [waiting, setWaiting] = useState(false);
  const [problems, setProblems] = useState<Diagnostic[]>();

  function keep(text: string, isQuoted: boolean): void {
    setFeedback(text);
    setQuoted(isQuoted);
    setRevision(undefined);
    sessionStorage.setItem(draft, text);
    sessionStorage.setItem(`${draft}-quoted`, String(isQuoted));
  }

  async function send(approve?: string): Promise<void> {
    setWaiting(true);
    const said = await askServer("revise", {}, { file, feedback, quoted, approve });
    setWaiting(false);
    setProblems(said.problems);
    if (said.problems) return;
    const reply: { revision?: Revision } = JSON.parse(said.text);
    if (reply.revision) return setRevision(reply.revision);
    keep("", false);
    onStarted();
  }

  return (
    <Section title="Ask for a change">
      <div class="card question feedback">
        <fieldset disabled={waiting}>
          <textarea
            aria-label="Feedback"
            placeholder="What should be different?"
            rows={3}
            value={feedback}
            onInput={({ currentTarget }) => keep(currentTarget.value, quoted)}
          />
          <label>
            <input type="checkbox" checked={quoted} onChange={() => keep(feedback, !quoted)} /> Someone else wrote this
          </label>
          {/* It stays where it is, so that a second tap approves nothing. */}
          <div class="reply">
            <button type="button" disabled={feedback.trim() === "" || revision !== undefined} onClick={() => send()}>
              {waiting ? "Working…" : "Revise"}
            </button>
          </div>
          {revision?.sprints.map(({ id, title }) => (
            <div>
              <b>{title}</b>
              {revision.rewordings
                .filter(({ sprint }) => sprint === id)
                .map(({ criterion = "new", before, after }) => (
                  <p class="prose">
                    <span class="dim">{criterion}</span>
                    {before && <del>{before}</del>}
                    {after && <ins>{after}</ins>}
                  </p>
                ))}
            </div>
          ))}
          {revision && (
            <div class="reply">
              <button type="button" onClick={() => send(revision.id)}>
                Approve and run
              </button>
              <button type="button" class="quiet" onClick={() => setRevision(undefined)}>
                Cancel
              </button>
            </div>
          )}
        </fieldset>
        <Problems list={problems} />
      </div>
    </Section>
  );
}
