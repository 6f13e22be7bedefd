import { useEffect, useRef } from "react";
import type { Data, Send } from "./types";

const viewIn = (suffix: string) => new URL(suffix, location.origin).searchParams.get("view");
const newChain = () => Math.random();

function withView(suffix: string, view: string | null): URL {
  const url = new URL(location.pathname + suffix, location.href);
  if (view) url.searchParams.set("view", view);
  else url.searchParams.delete("view");
  return url;
}

/**
 * Keeps the address bar and the server in step. The address is the only lasting copy of the scenario:
 * a server that does not know this tab, after a reload or a restart, is sent it.
 *
 * Each chain that is opened gets a history entry, and so does each view. An entry's state names its chain, so that Back
 * from a view keeps what was changed in it.
 */
export function useAddress({ session, address }: Data, send: Send, handled: number) {
  const lastVisit = useRef(0);
  const visit = () => void (lastVisit.current = send({ do: "visit", url: location.href }));

  const chain = useRef<number>(history.state?.chain ?? newChain());
  const suffix = useRef(address?.suffix);
  if (handled >= lastVisit.current) suffix.current = address?.suffix;
  const write = (method: "pushState" | "replaceState", url: string | URL) => history[method]({ chain: chain.current }, "", url);

  useEffect(() => {
    function onMove({ state }: PopStateEvent) {
      if (state?.chain === chain.current && suffix.current) {
        const view = viewIn(location.search);
        write("replaceState", withView(suffix.current, view));
        lastVisit.current = send({ do: "view", name: view });
      } else {
        chain.current = state?.chain ?? newChain();
        suffix.current = undefined; // it is the other chain's
        visit();
      }
    }
    window.addEventListener("popstate", onMove);
    return () => window.removeEventListener("popstate", onMove);
  }, []);

  // After reconnecting, Streamlit leaves an idle page as it is, and a restarted server would not get to ask.
  useEffect(() => {
    const app = document.querySelector<HTMLElement>(".stApp")!;
    const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && send({ do: "refresh" }));
    observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
    return () => observer.disconnect();
  }, []);

  const before = useRef<{ entry: number; read: number } | null>(null);
  useEffect(() => {
    const old = before.current;
    before.current = address ?? { entry: 0, read: 0 };
    // A page that has just loaded speaks first even to a server that remembers the tab.
    if (!address || !old) return visit();
    if (handled < lastVisit.current) return;
    const isOpened = address.entry > old.entry;
    const isTurned = address.read === old.read && viewIn(address.suffix) !== viewIn(location.search);
    const isNew = (isOpened || isTurned) && address.suffix !== location.search + location.hash;
    if (isNew && isOpened) chain.current = newChain();
    write(isNew ? "pushState" : "replaceState", location.pathname + address.suffix);
  }, [session, address?.suffix, address?.entry, address?.read]);
}
