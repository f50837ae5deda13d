import type { Files } from "../package/options.js";
import type { Report } from "../package/report.js";
import { thumbnail } from "../viewer/thumbnails.js";
import type { Progress } from "./activity.js";
import { Cancelled, Converter } from "./converter.js";
import { button, counted, fill, h, sentence } from "./dom.js";
import { drawsNothing, type Exhibit, fileName, missingNames } from "./exhibit.js";
import { ModelScreen } from "./model-screen.js";
import { type Settings, saveForm } from "./save-form.js";
import type { Screen, Session } from "./session.js";
import type { Input } from "./tasks.js";

type State = "waiting" | "failed" | "empty" | "converted";

/** Many files as a grid of pictures, with those that need a look first. */
export class GalleryScreen implements Screen {
  readonly element: HTMLElement;
  readonly title: string;

  /** The pictures have a worker of their own, so that opening a model need not wait for them. */
  readonly #converter = new Converter();
  readonly #settings: Settings = { to: "glb" };
  readonly #tiles: Tile[];
  readonly #grid = h("div", { className: "grid" });
  readonly #tally = h("p", { className: "tally" });
  readonly #bar = h("progress", { ariaLabel: "Pictures made" });
  readonly #stop = button("Stop", () => this.#stopOrResume());
  /** The folder that all the files are in, with its slash. */
  readonly #folder: string;
  #drawing: AbortController | undefined;
  #lastOpened: Tile | undefined;

  constructor(private readonly session: Session) {
    this.#folder = commonFolder(session.inputs.map(({ path }) => path));
    this.title = fileName(this.#folder.slice(0, -1)) || "Models";
    this.#tiles = session.inputs.map((input) => new Tile(input, this.#folder, (tile) => this.#open(tile)));
    const form = saveForm(session.choices, this.#settings, {
      label: "Save All",
      save: () => session.activity.run("Saving…", (progress) => this.#saveAll(progress)),
      reread: () => this.#restart(),
    });
    const status = h("div", { className: "status" }, this.#tally, this.#bar, this.#stop);
    const head = h("div", { className: "head" }, h("div", {}, h("h1", {}, this.title), status), form);
    this.element = h("div", { className: "gallery" }, head, this.#grid);
    this.#restart();
  }

  enter(): void {
    this.#lastOpened?.element.focus();
  }

  close(): void {
    this.#halt();
  }

  #open(tile: Tile): void {
    this.#lastOpened = tile;
    this.session.push(new ModelScreen(this.session, tile.input.path, { ...this.#settings }));
  }

  #halt(): void {
    this.#drawing?.abort();
    this.#drawing = undefined;
    this.#converter.close();
  }

  #restart(): void {
    this.#halt();
    for (const tile of this.#tiles) tile.reset();
    fill(
      this.#grid,
      this.#tiles.map(({ element }) => element),
    );
    void this.#drawAll();
  }

  #stopOrResume(): void {
    if (this.#drawing) this.#halt();
    else void this.#drawAll();
    this.#count();
  }

  /** Each file is converted while the one before it is drawn. */
  async #drawAll(): Promise<void> {
    this.#drawing = new AbortController();
    const { signal } = this.#drawing;
    const { to: _, ...options } = this.#settings;
    let drawn = Promise.resolve();
    this.#count();
    for (const tile of this.#tiles.filter(({ state }) => state === "waiting")) {
      const job = this.session.job(tile.input.path);
      const converting = this.#converter.run(this.session.shelf, "view", job, { ...options, details: false });
      const exhibit = await converting.catch((error: Error) => error);
      await drawn;
      if (signal.aborted) return;
      drawn = tile.show(exhibit, signal).then(() => this.#place(tile));
    }
    await drawn;
    if (signal.aborted) return;
    this.#halt();
    this.#count();
  }

  /** Moves a failed file behind the other failed ones, and an empty one behind the other empty ones. */
  #place(tile: Tile): void {
    const ahead = tile.state === "failed" ? ["failed"] : ["failed", "empty"];
    if (ahead.includes(tile.state)) {
      const next = [...this.#grid.children].find(
        (element) => element === tile.element || !ahead.includes((element as HTMLElement).dataset.state ?? ""),
      );
      if (next !== tile.element) next?.before(tile.element);
    }
    this.#count();
  }

  #count(): void {
    const count = (state: State) => this.#tiles.filter((tile) => tile.state === state).length;
    const total = this.#tiles.length;
    const states = (["failed", "empty", "waiting"] as const).filter(count);
    const parts = states.map((state) => `${count(state).toLocaleString("en")} ${state}`);
    this.#tally.textContent = [counted(total, "file"), ...parts].join(" · ");
    this.#bar.value = 1 - count("waiting") / total;
    this.#bar.hidden = count("waiting") === 0;
    this.#stop.hidden = this.#bar.hidden;
    const label = this.#drawing ? "Stop" : "Resume";
    if (this.#stop.textContent !== label) this.#stop.textContent = label;
  }

  async #saveAll(progress: Progress): Promise<string> {
    const { activity, inputs, shelf } = this.session;
    const all: Files = new Map();
    const failures: string[] = [];
    for (const [index, { path, stem }] of inputs.entries()) {
      progress(`Saving ${index + 1} of ${inputs.length}: ${fileName(path)}`, index / inputs.length);
      const relative = path.slice(this.#folder.length);
      try {
        const options = { ...this.#settings, stem };
        const { files } = await activity.converter.run(shelf, "convert", this.session.job(path), options);
        for (const [name, content] of files) all.set(relative.slice(0, -fileName(path).length) + name, content);
      } catch (error) {
        if (error instanceof Cancelled) throw error;
        failures.push(`${relative}: ${(error as Error).message}\r\n`);
      }
    }
    if (all.size === 0) throw new Error("none of the files could be converted");
    if (failures.length > 0) all.set("not-converted.txt", new TextEncoder().encode(failures.join("")));
    progress("Packing the zip…");
    const name = await this.session.save(all, `${this.title}-${this.#settings.to}`);
    const failed = failures.length > 0 ? ` ${failures.length} failed, and not-converted.txt says why.` : "";
    return `Saved ${counted(inputs.length - failures.length, "model")} in ${name}.${failed}`;
  }
}

class Tile {
  readonly element: HTMLButtonElement;
  state: State = "waiting";
  readonly #picture = h("span", { className: "picture" });
  readonly #remark = h("span", { className: "remark" });

  constructor(
    readonly input: Input,
    folder: string,
    open: (tile: Tile) => void,
  ) {
    const name = h("span", { className: "name" }, fileName(input.path));
    this.element = button([this.#picture, name, this.#remark], () => open(this), "tile");
    this.element.title = input.path.slice(folder.length);
  }

  reset(): void {
    this.#set("waiting", "", "");
  }

  async show(exhibit: Exhibit | Error, signal: AbortSignal): Promise<void> {
    if (exhibit instanceof Error) return this.#set("failed", sentence(exhibit.message), "Failed");
    const { report, glb, level } = exhibit;
    if (!glb) return this.#set("failed", sentence(report.error?.message ?? ""), "Failed");
    if (drawsNothing(report)) return this.#set("empty", "This file draws nothing.", "Empty");
    // A model that cannot be drawn here has still been converted.
    const picture = await thumbnail(glb).catch(() => undefined);
    if (signal.aborted) return;
    const image = picture ? h("img", { src: picture, alt: "", loading: "lazy" }) : "No picture";
    this.#set("converted", image, level?.verdict ?? remark(report));
    this.element.classList.toggle("doubtful", report.warnings.length > 0);
  }

  #set(state: State, picture: Node | string, remark: string): void {
    this.state = state;
    this.element.dataset.state = state;
    this.element.classList.remove("doubtful");
    fill(this.#picture, picture);
    fill(this.#remark, remark);
  }
}

function remark(report: Report): string {
  const missing = missingNames(report).length;
  if (missing > 0) return counted(missing, "missing file");
  if (report.warnings.length > 0) return counted(report.warnings.length, "warning");
  const { triangles = 0, lines = 0, points = 0 } = report.counts ?? {};
  if (triangles > 0) return counted(triangles, "triangle");
  return lines > 0 ? counted(lines, "line") : counted(points, "point");
}

function commonFolder(paths: string[]): string {
  let folder = (paths[0] ?? "").replace(/[^/]*$/, "");
  for (const path of paths) {
    while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  }
  return folder;
}
