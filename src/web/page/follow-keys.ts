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
export function followKeys(event: KeyboardEvent): void {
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
