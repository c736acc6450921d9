import { useEffect, useState } from "preact/hooks";

const keys = ["spec", "run", "tab", "task", "step", "turn"] as const;

/** What is open. It lives in the address alone, so Back, reload and bookmarks work. */
export type PagePlace = Partial<Record<(typeof keys)[number], string>>;

export function linkTo(place: PagePlace): string {
  const pairs = keys.flatMap((key) => (place[key] === undefined ? [] : [[key, place[key]]]));
  return `#${new URLSearchParams(pairs)}`;
}

export function usePlace(): PagePlace {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return Object.fromEntries(new URLSearchParams(hash.slice(1)));
}
