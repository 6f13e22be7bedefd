export interface Example {
  name: string;
  title: string;
  question: string;
  kind: string;
  picture: string;
}

export interface Address {
  /** The query and fragment that the address bar should show. */
  suffix: string;
  /** Goes up when the change deserves its own stop for the Back button. */
  entry: number;
  /** How many addresses the server has read, so that one it refused is put right too. */
  read: number;
}

export interface Data {
  session: string;
  /** Null until the server has been told this tab's address. */
  address: Address | null;
  name: string;
  question: string;
  canUndo: boolean;
  canRedo: boolean;
  views: { name: string; title: string; question: string }[];
  view: string | null;
  gallery: Example[] | null;
  download: { id: string; name: string; text: string } | null;
  maxFileBytes: number;
}

export type Event =
  | { do: "visit"; url: string }
  | { do: "undo" | "redo" | "blank" | "refresh" }
  | { do: "gallery"; open: boolean }
  | { do: "preset"; name: string }
  | { do: "view"; name: string | null }
  | { do: "upload"; name: string; base64: string }
  | { do: "download"; what: "scenario" | "results" };

export type Send = (event: Event) => number;
