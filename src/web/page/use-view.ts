import { useEffect, useState } from "preact/hooks";
import { type Diagnostic, error } from "../../formats/diagnostic.js";
import type { BoardFailure } from "../board/reply.js";
import type { Views } from "../board/routes.js";

interface Loaded<View> {
  view?: View;
  problems?: Diagnostic[];
}

interface Timing {
  /** Milliseconds between requests. Without it, the view is fetched once. */
  every?: number;
  /** The view is fetched again when this changes. */
  after?: unknown;
}

/** A server that is suspended takes a request and says nothing, so silence counts as no server. */
const longestSilence = 4000;
const longestPause = 3000;

const noServer = error("no_server", "Disconnected: specproof ui does not answer, so this page is out of date", {
  fix: "let specproof ui go on if it is suspended, or start it again and open the address that it prints",
});

/** A view from the server, kept fresh while the tab is seen. The last good one stays beside any problem. */
export function useView<Route extends keyof Views>(route: Route, query: Query, { every, after }: Timing = {}) {
  const [loaded, setLoaded] = useState<Loaded<Views[Route]>>({});
  useEffect(() => {
    let last: string | undefined;
    let timer: number | undefined;
    let wanted = true;
    function heardNothing(): void {
      if (!wanted) return;
      tellConnection(false);
      setLoaded(({ view }) => ({ view, problems: [noServer] }));
      last = undefined;
    }
    async function load(): Promise<void> {
      timer = undefined;
      const started = performance.now();
      if (!document.hidden || last === undefined) {
        const silence = setTimeout(heardNothing, longestSilence);
        const { text, problems } = await askServer(route, query);
        clearTimeout(silence);
        if (!wanted) return;
        if (text === undefined) setLoaded(({ view }) => ({ view, problems }));
        else if (text !== last) setLoaded({ view: JSON.parse(text) });
        last = text;
      }
      // A local model needs the processor more, so a view that is slow to make is asked for less often.
      const pause = Math.min(5 * (performance.now() - started), longestPause);
      if (every) timer = window.setTimeout(load, Math.max(every, pause));
    }
    /** A hidden tab's timers may be held back for a minute. */
    function catchUp(): void {
      if (document.hidden || timer === undefined) return;
      clearTimeout(timer);
      void load();
    }
    void load();
    document.addEventListener("visibilitychange", catchUp);
    return () => {
      wanted = false;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", catchUp);
    };
  }, [route, JSON.stringify(query), every, after]);
  return loaded;
}

type Query = Record<string, string>;
type ServerAnswer = { text: string; problems?: undefined } | { text?: undefined; problems: Diagnostic[] };

const token = new URLSearchParams(location.search).get("token") ?? "";

export const addressOf = (route: string, query: Query): string =>
  `/api/${route}?${new URLSearchParams({ ...query, token })}`;

let tellConnection = (_connected: boolean): void => {};

/** Whether the last request reached the server. Only the page's root calls it. */
export function useConnection(): boolean {
  const [connected, setConnected] = useState(true);
  tellConnection = setConnected;
  return connected;
}

/** One request to the server that served this page. With a body, it is a POST. */
export async function askServer(route: string, query: Query, body?: object): Promise<ServerAnswer> {
  try {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(addressOf(route, query), post);
    // A new server on the same port does not know this page's token.
    tellConnection(response.status !== 403);
    if (response.ok) return { text: await response.text() };
    const { diagnostics }: BoardFailure = await response.json();
    return { problems: diagnostics };
  } catch {
    tellConnection(false);
    return { problems: [noServer] };
  }
}

/** The time, with a fresh render each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
