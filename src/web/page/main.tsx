import { type JSX, render } from "preact";
import { useEffect } from "preact/hooks";
import { BoardPage } from "./board-page.js";
import { Disconnected } from "./parts.js";
import { RunPage } from "./run-page.js";
import { SpecPage } from "./spec-page.js";
import { spellAllText } from "./spell-text.js";
import { usePlace } from "./use-place.js";
import { useConnection } from "./use-view.js";

function App(): JSX.Element {
  const place = usePlace();
  useEffect(() => scrollTo(0, 0), [place.run, place.spec]);
  const connected = useConnection();
  return (
    <Disconnected.Provider value={!connected}>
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
    </Disconnected.Provider>
  );
}

/** The system's theme holds until this is used, and again after a reload. */
function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

addEventListener("keydown", followKeys);
spellAllText();
render(<App />, document.body);

const moves: Record<string, number> = { j: 1, k: -1 };
const movesInList: Record<string, number> = {
  ...moves,
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  PageDown: 20,
  PageUp: -20,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

/** Moves among the page's `data-item` links, so that nobody has to tab through a thousand steps. */
function followKeys(event: KeyboardEvent): void {
  const focused = document.activeElement;
  if (event.ctrlKey || event.metaKey || event.altKey || focused?.matches("input, textarea")) return;
  const items = [...document.querySelectorAll<HTMLElement>("[data-item]")];
  const open = items.find((item) => item.ariaCurrent === "true");
  if (event.key === "Escape") {
    (document.querySelector<HTMLElement>(".close") ?? document.querySelector<HTMLElement>(".brand"))?.click();
    open?.focus();
    return;
  }
  const position = focused instanceof HTMLElement ? items.indexOf(focused) : -1;
  const move = (position < 0 ? moves : movesInList)[event.key];
  if (move === undefined) return;
  event.preventDefault();
  const from = position < 0 && open ? items.indexOf(open) : position;
  items[Math.max(0, Math.min(items.length - 1, from + move))]?.focus();
}
