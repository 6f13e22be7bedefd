import { useEffect, useRef } from "react";
import type { Data, Send } from "./types";

/**
 * Keeps the address bar and the server in step. The address is the only lasting copy of the scenario:
 * a server that does not know this tab, after a reload or a restart, is sent it.
 */
export function useAddress({ session, address }: Data, send: Send, handled: number) {
  const lastVisit = useRef(0);
  const visit = () => void (lastVisit.current = send({ do: "visit", url: location.href }));

  useEffect(() => {
    window.addEventListener("popstate", visit);
    return () => window.removeEventListener("popstate", visit);
  }, []);

  // After reconnecting, Streamlit leaves an idle page as it is, and a restarted server would not get to ask.
  useEffect(() => {
    const app = document.querySelector<HTMLElement>(".stApp")!;
    const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && send({ do: "refresh" }));
    observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
    return () => observer.disconnect();
  }, []);

  const entry = useRef<number | null>(null);
  useEffect(() => {
    // A page that has just loaded speaks first even to a server that remembers the tab.
    if (!address || entry.current === null) {
      entry.current = address?.entry ?? 0;
      visit();
      return;
    }
    if (handled >= lastVisit.current && address.suffix !== location.search + location.hash) {
      const method = address.entry > entry.current ? "pushState" : "replaceState";
      history[method](null, "", location.pathname + address.suffix);
    }
    entry.current = address.entry;
  }, [session, address?.suffix, address?.entry, address?.read]);
}

/** `navigator.clipboard` does not exist on plain http, which is how a workshop's server is reached. */
export function copy(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData!.setData("text/plain", text);
    event.preventDefault();
  };
  // Safari copies only while something is selected.
  const selected = document.body.appendChild(Object.assign(document.createElement("span"), { textContent: text }));
  getSelection()!.selectAllChildren(selected);
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  selected.remove();
  return copied;
}
