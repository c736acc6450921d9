import { useEffect, useState } from "preact/hooks";
import type { Diagnostic } from "../../formats/diagnostic.js";
import type { Views } from "../board/routes.js";
import { askServer, type Query } from "./ask-server.js";

export interface Loaded<View> {
  view?: View;
  problems?: Diagnostic[];
}

interface Timing {
  /** Milliseconds between requests. Without it, the view is fetched once. */
  every?: number;
  /** The view is fetched again when this changes. */
  after?: unknown;
}

/** A view from the server, kept fresh while the tab is seen. The last good one stays beside any problem. */
export function useView<Route extends keyof Views>(route: Route, query: Query, { every, after }: Timing = {}) {
  const [loaded, setLoaded] = useState<Loaded<Views[Route]>>({});
  useEffect(() => {
    let last: string | undefined;
    let timer: number | undefined;
    let wanted = true;
    async function load(): Promise<void> {
      const started = performance.now();
      if (!document.hidden || last === undefined) {
        const { text, problems } = await askServer(route, query);
        if (!wanted) return;
        if (text === undefined) setLoaded(({ view }) => ({ view, problems }));
        else if (text !== last) setLoaded({ view: JSON.parse(text) });
        last = text;
      }
      // A local model needs the processor more, so a view that is slow to make is asked for less often.
      if (every) timer = window.setTimeout(load, Math.max(every, 5 * (performance.now() - started)));
    }
    void load();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [route, JSON.stringify(query), every, after]);
  return loaded;
}
