import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import { BoardPage } from "./board-page.js";
import { followKeys } from "./follow-keys.js";
import { RunPage } from "./run-page.js";
import { SpecPage } from "./spec-page.js";
import { usePlace } from "./use-place.js";

function App(): JSX.Element {
  const place = usePlace();
  useEffect(() => scrollTo(0, 0), [place.run, place.spec]);
  return (
    <>
      <header class="bar">
        <a class="brand" href="#board">
          specproof
        </a>
        <span class="keys">
          <kbd>j</kbd> <kbd>k</kbd> move <kbd>Enter</kbd> open <kbd>Esc</kbd> back
        </span>
        <button type="button" class="quiet" onClick={switchTheme}>
          Theme
        </button>
      </header>
      {place.run !== undefined ? (
        <RunPage key={place.run} runId={place.run} place={place} />
      ) : place.spec !== undefined ? (
        <SpecPage key={place.spec} file={place.spec} />
      ) : (
        <BoardPage />
      )}
    </>
  );
}

/** The system's theme holds until this is used, and again after a reload. */
function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

addEventListener("keydown", followKeys);
render(<App />, document.body);
