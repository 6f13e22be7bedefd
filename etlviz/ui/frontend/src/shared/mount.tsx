import type { ComponentType } from "react";
import { createRoot, type Root } from "react-dom/client";

/** What Streamlit passes to a component's default export, at mounting and whenever the data or theme changes. */
export interface Host<Data> {
  data: Data;
  parentElement: ShadowRoot;
  setTriggerValue(name: string, value: unknown): void;
}

export interface Props<Data, Event> {
  data: Data;
  /** Calls the `on_event` that Python gave to `components.mount`. */
  send(event: Event): void;
  dark: boolean;
}

function isDark(element: Element): boolean {
  const [red, green, blue] = getComputedStyle(element).color.match(/[\d.]+/g)!.map(Number);
  return red + green + blue > 384; // light text
}

/** Turns a React component into a Streamlit one, which keeps its state from one script run to the next. */
export function reactComponent<Data, Event>(View: ComponentType<Props<Data, Event>>, ...styles: string[]) {
  const roots = new WeakMap<ShadowRoot, Root>();

  function attach(parent: ShadowRoot): Root {
    const container = parent.appendChild(document.createElement("div"));
    // Streamlit cannot see that the focus is in a shadow root's field, and would take "r" and "c" as its hot keys.
    for (const type of ["keydown", "keypress", "keyup"] as const) {
      parent.host.addEventListener(type, (event) => {
        const { key, ctrlKey, metaKey } = event as KeyboardEvent;
        if (/^[rc]$/i.test(key) && !ctrlKey && !metaKey) event.stopPropagation();
      });
    }
    roots.set(parent, createRoot(container));
    return roots.get(parent)!;
  }

  return ({ data, parentElement, setTriggerValue }: Host<Data>) => {
    const root = roots.get(parentElement) ?? attach(parentElement);
    root.render(
      <>
        <style>{styles.join("\n")}</style>
        <View data={data} send={(event) => setTriggerValue("event", event)} dark={isDark(parentElement.host)} />
      </>,
    );
    // Streamlit also calls this for a component that stays on the page.
    return () =>
      setTimeout(() => {
        if (!parentElement.isConnected && roots.delete(parentElement)) root.unmount();
      });
  };
}
