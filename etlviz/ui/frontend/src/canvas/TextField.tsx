import { useState, type ComponentProps } from "react";

type Props = Omit<ComponentProps<"input">, "value"> & { value: string; onCommit(text: string): void };

/** Commits on Enter or on leaving it, to whatever it stood for when the typing began. Escape puts the value back. */
export function TextField({ value, onCommit, ...rest }: Props) {
  const [typing, setTyping] = useState<{ text: string; commit: Props["onCommit"] } | null>(null);

  function finish() {
    if (typing?.text.trim() && typing.text !== value) typing.commit(typing.text);
    setTyping(null);
  }

  return (
    <input
      {...rest}
      value={typing?.text ?? value}
      maxLength={200}
      spellCheck={false}
      autoComplete="off"
      onChange={({ target }) => setTyping({ text: target.value, commit: typing?.commit ?? onCommit })}
      onBlur={finish}
      onKeyDown={({ key }) => (key === "Enter" ? finish() : key === "Escape" && setTyping(null))}
    />
  );
}
