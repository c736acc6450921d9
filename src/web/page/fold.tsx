import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface FoldProps {
  class?: string;
  summary: ComponentChildren;
  /** Opens it. Only the reader shuts it. */
  open?: boolean;
  /** Opens it, and brings it into sight. */
  sought?: boolean;
  /** Called only while it is open, since a run's folds hold megabytes. */
  children: () => ComponentChildren;
}

export function Fold({ summary, open = false, sought = false, children, ...rest }: FoldProps): JSX.Element {
  const [isOpen, setOpen] = useState(open || sought);
  const element = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (open || sought) setOpen(true);
    if (sought) element.current?.scrollIntoView({ block: "nearest" });
  }, [open, sought]);
  return (
    <details {...rest} ref={element} open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}
