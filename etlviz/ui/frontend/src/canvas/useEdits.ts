import { useRef, useState } from "react";
import type { Edit, NumberedEdit } from "./types";

/**
 * Streamlit keeps only the last of several quick events, so each message carries every edit that the server has not
 * confirmed yet. The canvas shows those as if they were done.
 */
export function useEdits(confirmed: number, send: (edits: NumberedEdit[]) => void) {
  // A restarted server has confirmed nothing, but its scenario already holds the earlier edits.
  const [done, setDone] = useState(confirmed);
  if (confirmed > done) setDone(confirmed);
  const latest = useRef<NumberedEdit[]>([]);
  const [sent, setSent] = useState<NumberedEdit[]>([]);

  function edit(change: Edit) {
    // By the clock, so that a remounted canvas never reuses an id.
    const id = Math.max(Date.now(), done + 1, (latest.current.at(-1)?.id ?? 0) + 1);
    latest.current = [...latest.current.filter((earlier) => earlier.id > done), { ...change, id }];
    setSent(latest.current);
    send(latest.current);
  }

  return { edit, pending: sent.filter(({ id }) => id > done) };
}
