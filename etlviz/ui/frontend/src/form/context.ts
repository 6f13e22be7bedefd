import { createContext, useContext, useState } from "react";
import type { Data, Path } from "./types";

interface Form {
  set(path: Path, value: unknown): number;
  handled: number;
  names: Data["names"];
}

export const FormContext = createContext<Form>(null!);
export const useForm = () => useContext(FormContext);

/**
 * What a control shows: the saved value, or the user's own while they are changing it and until the server has answered.
 * So tighter figures that arrive in mid-drag do not move the thumb, and a refused value goes back by itself.
 */
export function useDraft<Value>(saved: Value) {
  const { handled } = useForm();
  const [draft, setDraft] = useState<{ value: Value; event: number } | null>(null);
  const live = draft && draft.event > handled ? draft : null;
  return {
    value: live ? live.value : saved,
    unsent: live?.event === Infinity,
    edit: (value: Value) => setDraft({ value, event: Infinity }),
    sent: (value: Value, event: number) => setDraft({ value, event }),
    discard: () => setDraft(null),
  };
}
