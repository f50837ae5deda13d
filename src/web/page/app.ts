import { Activity } from "./activity.js";
import type { Shelf } from "./converter.js";
import { button, fill, h } from "./dom.js";
import { GalleryScreen } from "./gallery-screen.js";
import { ModelScreen } from "./model-screen.js";
import { dropped, pick } from "./picking.js";
import { type Screen, Session, unzipped } from "./session.js";
import type { Choices } from "./tasks.js";
import { welcomeScreen } from "./welcome-screen.js";

/** The whole page: a bar, and under it the last of a stack of screens. */
export class App {
  readonly #activity = new Activity();
  readonly #back = button("", () => this.#pop(), "back");
  readonly #body = h("div", { className: "screen" });
  readonly #welcome = welcomeScreen((files, first) => this.#open(files, first));
  readonly #choices: Promise<Choices>;
  #screens: Screen[] = [];

  constructor(main: HTMLElement) {
    const header = h(
      "header",
      {},
      button("wrlconv", () => this.#replace([]), "brand"),
      this.#back,
      h("span", { className: "private" }, "Files stay on this computer"),
      button("Open…", async () => this.#open(await pick("files")), "open"),
      button("Folder…", async () => this.#open(await pick("folder")), "open"),
    );
    fill(main, header, this.#body, this.#activity.element);
    this.#show();
    this.#listenForDrops();
    // Asking at once also starts the converter, so that it is ready when the first file comes.
    this.#choices = this.#activity.converter.run(new Map(), "choices");
    this.#choices.then(
      () => {
        main.dataset.ready = "";
        performance.mark("ready");
      },
      (error) => this.#activity.run("", () => Promise.reject(error)),
    );
  }

  #listenForDrops(): void {
    const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;
    addEventListener("dragover", (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", hasFiles(event));
    });
    addEventListener("dragleave", (event) => {
      if (!event.relatedTarget) document.body.classList.remove("dragging");
    });
    addEventListener("drop", (event) => {
      event.preventDefault();
      document.body.classList.remove("dragging");
      if (event.dataTransfer && hasFiles(event))
        this.#open(dropped(event.dataTransfer), undefined, this.#screens.at(-1));
    });
  }

  /** Opens files in place of those that are open, unless the screen that they were `droppedOn` wants them. */
  async #open(files: Shelf | Promise<Shelf>, first?: string, droppedOn?: Screen): Promise<void> {
    const activity = this.#activity;
    const choices = await this.#choices;
    await activity.run("Reading the files…", async (_, signal) => {
      const given = await files;
      signal.throwIfAborted();
      const shelf = await unzipped(given, activity);
      if (await droppedOn?.accept?.(shelf)) return;
      const inputs = await activity.converter.run(shelf, "survey", [...shelf.keys()]);
      const session = new Session(shelf, inputs, choices, activity, (screen) => this.#push(screen));
      this.#replace([firstScreen(session, first)]);
    });
  }

  #replace(screens: Screen[]): void {
    for (const screen of this.#screens) screen.close?.();
    this.#screens = screens;
    this.#show();
  }

  #push(screen: Screen): void {
    this.#screens.push(screen);
    this.#show();
    this.#back.focus();
  }

  #pop(): void {
    this.#screens.pop()?.close?.();
    this.#show();
  }

  #show(): void {
    const screen = this.#screens.at(-1) ?? this.#welcome;
    const previous = this.#screens.at(-2);
    this.#activity.cancel();
    this.#back.hidden = !previous;
    this.#back.textContent = `← ${previous?.title}`;
    document.title = screen.title ? `${screen.title} · wrlconv` : "wrlconv";
    document.body.classList.toggle("at-welcome", screen === this.#welcome);
    fill(this.#body, screen.element);
    screen.enter();
  }
}

function firstScreen(session: Session, first: string | undefined): Screen {
  const { inputs, shelf } = session;
  const model = (path: string) => new ModelScreen(session, path, { to: "glb" });
  // A file that comes alone is tried whatever its name is.
  const only = first ?? (shelf.size === 1 ? [...shelf.keys()][0] : inputs.length === 1 ? inputs[0]?.path : undefined);
  if (only !== undefined) return model(only);
  if (inputs.length === 0) throw new Error("there is no VRML, Open Inventor or JMS file among these");

  const level = inputs.find((input) => input.is_level);
  const errors = inputs.find((input) => !input.is_level);
  const isPair = shelf.size === 2 && level && errors;
  return isPair ? Object.assign(model(errors.path), { source: level.path }) : new GalleryScreen(session);
}
