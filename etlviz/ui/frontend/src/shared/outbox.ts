type Letter = [number: number, event: unknown];

let sent = 0; // shared, so that a component that is mounted again does not reuse numbers

/**
 * Streamlit keeps only the last of a component's quick events, and drops those sent while it is reconnecting.
 * So events are numbered, and each is sent again until the server says that it has handled it.
 */
export class Outbox {
  private letters: Letter[] = [];
  private deliver = (_: Letter[]) => {};
  private retry?: number;

  constructor(private host: Element) {}

  send = (event: unknown) => {
    this.letters.push([++sent, event]);
    this.post(2000);
    return sent;
  };

  update(handled: number, deliver: (letters: Letter[]) => void) {
    sent = Math.max(sent, handled);
    this.deliver = deliver;
    this.letters = this.letters.filter(([number]) => number > handled);
    this.host.toggleAttribute("data-sending", this.letters.length > 0);
  }

  private post(patience: number) {
    clearTimeout(this.retry);
    if (!this.letters.length || !this.host.isConnected) return;
    this.host.toggleAttribute("data-sending", true);
    this.deliver([...this.letters]);
    this.retry = setTimeout(() => this.post(2 * patience), patience);
  }
}
