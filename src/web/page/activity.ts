import { Cancelled, Converter } from "./converter.js";
import { button, fill, h, sentence } from "./dom.js";

const NOTICE_MILLISECONDS = 6000;

/** Says what is being done. Without a `share` of the whole, the bar only moves. */
export type Progress = (text: string, share?: number) => void;

/** The one thing that the person is waiting for, with its progress, its Cancel button and how it ended. */
export class Activity {
  readonly element = h("div", { className: "activity", role: "status" });
  readonly converter = new Converter();
  #current: AbortController | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** Does `work` in place of whatever was being done. If it gives text, that is shown afterwards. */
  async run(text: string, work: (progress: Progress, signal: AbortSignal) => Promise<unknown>): Promise<void> {
    this.cancel();
    const current = new AbortController();
    this.#current = current;
    const label = h("span", {}, text);
    const bar = h("progress", { ariaLabel: "Progress" });
    const cancel = button("Cancel", () => {
      this.cancel();
      this.say("Cancelled.");
    });
    this.#show("busy", label, bar, cancel);
    const progress: Progress = (text, share) => {
      label.textContent = text;
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    };
    try {
      const outcome = await work(progress, current.signal);
      if (current.signal.aborted) return;
      this.#current = undefined;
      if (typeof outcome === "string") this.say(outcome);
      else this.#show("");
    } catch (error) {
      if (current.signal.aborted || error instanceof Cancelled) return;
      this.#current = undefined;
      const close = button("Close", () => this.#show(""));
      this.#show("failed", h("span", {}, sentence(error instanceof Error ? error.message : String(error))), close);
    }
  }

  cancel(): void {
    if (!this.#current) return;
    this.#current.abort();
    this.#current = undefined;
    this.converter.cancel();
    this.#show("");
  }

  say(text: string): void {
    this.#show("notice", h("span", {}, text));
    this.#timer = setTimeout(() => this.#show(""), NOTICE_MILLISECONDS + 40 * text.length);
  }

  #show(state: "busy" | "failed" | "notice" | "", ...children: Node[]): void {
    clearTimeout(this.#timer);
    this.element.dataset.state = state;
    fill(this.element, children);
  }
}
