import type { ComponentType } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { Outbox } from "./outbox";

/** What Streamlit passes to a component's default export, at mounting and whenever the data or theme changes. */
interface Host {
  data: Uint8Array;
  parentElement: ShadowRoot;
  setTriggerValue(name: string, value: unknown): void;
}

export interface Props<Data, Event> {
  data: Data;
  /** Calls the `on_event` that Python gave to `components.mount`. Returns the event's number. */
  send(event: Event): number;
  /** The number of the last event that `data` takes into account. */
  handled: number;
  dark: boolean;
}

function isDark(element: Element): boolean {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g)!.map(Number);
  return red + green + blue > 384; // light text
}

function attach(parent: ShadowRoot) {
  // Streamlit cannot see that the focus is in a shadow root's field, and would take "r" and "c" as its hot keys.
  for (const type of ["keydown", "keypress", "keyup"]) {
    parent.host.addEventListener(type, (event) => {
      const { key, ctrlKey, metaKey } = event as KeyboardEvent;
      if (/^[rc]$/i.test(key) && !ctrlKey && !metaKey) event.stopPropagation();
    });
  }
  return { root: createRoot(parent.appendChild(document.createElement("div"))), outbox: new Outbox(parent.host) };
}

/** Turns a React component into a Streamlit one, which keeps its state from one script run to the next. */
export function reactComponent<Data, Event>(View: ComponentType<Props<Data, Event>>, ...styles: string[]) {
  const mounted = new WeakMap<ShadowRoot, ReturnType<typeof attach>>();

  return ({ data: bytes, parentElement, setTriggerValue }: Host) => {
    if (!mounted.has(parentElement)) mounted.set(parentElement, attach(parentElement));
    const { root, outbox } = mounted.get(parentElement)!;
    const { data, handled } = JSON.parse(new TextDecoder().decode(bytes));
    outbox.update(handled, (letters) => setTriggerValue("events", letters));
    const view = <View data={data} send={outbox.send} handled={handled} dark={isDark(parentElement.host)} />;
    // At once, so that the components change in the same frame as the verdict.
    flushSync(() => root.render(<><style>{styles.join("\n")}</style>{view}</>));
    // Streamlit also calls this for a component that stays on the page.
    return () =>
      setTimeout(() => {
        if (!parentElement.isConnected && mounted.delete(parentElement)) root.unmount();
      });
  };
}
