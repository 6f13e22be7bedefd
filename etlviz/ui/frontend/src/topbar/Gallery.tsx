import { useEffect, useRef } from "react";
import { Icon } from "../shared/Icon";
import type { Example, Send } from "./types";

export function Gallery({ examples, send }: { examples: Example[]; send: Send }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);

  return (
    <dialog
      ref={dialog}
      aria-label="Examples"
      onClose={() => send({ do: "gallery", open: false })}
      onClick={(event) => event.target === dialog.current && dialog.current.close()}
    >
      <div className="gallery">
        <header>
          <h2>Pick the chain that looks most like yours</h2>
          <button className="button" onClick={() => send({ do: "blank" })}>
            <Icon name="plus" /> Blank canvas
          </button>
          <button className="button quiet" aria-label="Close" onClick={() => dialog.current!.close()}>
            <Icon name="close" />
          </button>
        </header>
        <div className="cards">
          {examples.map(({ name, title, question, kind, picture }) => (
            <button key={name} onClick={() => send({ do: "preset", name })}>
              <img alt="" src={`data:image/svg+xml,${encodeURIComponent(picture)}`} />
              <b>
                {title} <i>{kind}</i>
              </b>
              <small>{question}</small>
            </button>
          ))}
        </div>
      </div>
    </dialog>
  );
}
