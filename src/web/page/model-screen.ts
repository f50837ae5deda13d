import type { Shelf } from "./converter.js";
import { Display } from "./display.js";
import { button, type Child, fill, h, longList, section } from "./dom.js";
import { type Exhibit, fileName, type Link, missingNames } from "./exhibit.js";
import { facts, failure, links, notes, warnings } from "./panels.js";
import { download, pick } from "./picking.js";
import { problemList, verdict } from "./problems.js";
import { repairForm } from "./repairing.js";
import { type Settings, saveForm } from "./save-form.js";
import { savedPage } from "./saved-page.js";
import { type Screen, type Session, unzipped } from "./session.js";

/** A browser allows only a few WebGL contexts, so every model is shown in this one. */
let display: Display | undefined;

/** One file: its picture, and beside that what is known of it and how to save it. */
export class ModelScreen implements Screen {
  readonly element = h("div", { className: "model" });
  readonly title: string;
  /** The JMS of a Halo error file, where that does not lie beside it under its name. */
  source: string | undefined;
  /** The name of the viewpoint to open at. */
  viewpoint: string | null = null;

  readonly #display: Display;
  readonly #above = h("div");
  readonly #below = h("div");
  readonly #save: HTMLElement;
  readonly #panel: HTMLElement;
  #exhibit: Exhibit | undefined;

  constructor(
    private readonly session: Session,
    private readonly path: string,
    private readonly settings: Settings,
  ) {
    display ??= new Display({ canSave: true });
    this.#display = display;
    this.title = fileName(path);
    const form = saveForm(session.choices, settings, {
      label: "Save",
      save: () => this.#saveModel(),
      reread: () => this.#read(),
      others: button("Save as page", () => this.#savePage(), "page"),
    });
    this.#save = section("Save", form);
    this.#panel = h("aside", {}, h("h1", { title: path }, this.title), this.#above, this.#save, this.#below);
  }

  enter(): void {
    this.#display.showText("");
    fill(this.element, this.#display, this.#panel);
    this.#read();
  }

  async accept(files: Shelf): Promise<boolean> {
    if (!this.#exhibit) return false;
    const missing = missingNames(this.#exhibit.report).map((name) => fileName(name).toLowerCase());
    const hasMissing = [...files.keys()].some((path) => missing.includes(fileName(path).toLowerCase()));
    // The model itself among them means that the person is starting again, now with the whole folder.
    const startsAgain = [...files.keys()].some((path) => fileName(path) === this.title);
    const isWanted =
      (hasMissing && !startsAgain) || (files.size === 1 && (await this.#sourceAmong(files)) !== undefined);
    if (isWanted) await this.#add(files);
    return isWanted;
  }

  async #sourceAmong(files: Shelf): Promise<string | undefined> {
    if (this.#exhibit?.level?.source !== null) return undefined;
    const inputs = await this.session.activity.converter.run(files, "survey", [...files.keys()]);
    return inputs.find((input) => input.is_level)?.path;
  }

  /** Added files stand for their names in any folder. A folder of them also keeps its shape, beside the model. */
  async #add(files: Shelf): Promise<void> {
    const folder = this.path.slice(0, -this.title.length);
    for (const [path, file] of files) {
      this.session.shelf.set(`**/${fileName(path)}`, file);
      if (path.includes("/") && !this.session.shelf.has(folder + path)) this.session.shelf.set(folder + path, file);
    }
    const source = await this.#sourceAmong(files);
    if (source) this.source = `**/${fileName(source)}`;
    this.#read();
  }

  async #pickMore(what: "files" | "folder"): Promise<void> {
    const files = await pick(what);
    const { activity } = this.session;
    await activity.run("Adding files…", async () => this.#add(await unzipped(files, activity)));
  }

  #read(): void {
    const { activity, shelf } = this.session;
    const { to: _, ...options } = this.settings;
    void activity.run(`Converting ${this.title}…`, async (progress, signal) => {
      signal.onabort = () => {
        if (!this.#display.viewer?.stage) this.#display.showText("The conversion was cancelled.");
      };
      const job = this.session.job(this.path);
      const exhibit = await activity.converter.run(shelf, "view", job, {
        ...options,
        source: this.source,
        details: true,
      });
      performance.mark("converted");
      progress(`Drawing ${this.title}…`);
      this.#exhibit = exhibit;
      this.#describe(exhibit);
      await this.#display.show(exhibit, this.viewpoint, signal);
    });
  }

  #describe(exhibit: Exhibit): void {
    const { level, report } = exhibit;
    const problems = report.problems ?? [];
    this.#display.onLink = (link) => this.#follow(link);
    this.#display.onObject = () => {};
    this.#save.classList.toggle("failed", report.error !== null);
    fill(
      this.#above,
      failure(exhibit),
      level ? verdict(level, problems) : facts(exhibit),
      notes(exhibit),
      this.#missing(exhibit),
      level?.source && level.can_repair && repairForm(this.session, level.source, this.settings.encoding),
      level && problemList(level, problems, this.#display),
    );
    fill(
      this.#below,
      links(exhibit, ({ path }) => path !== null, this.#display.onLink),
      warnings(exhibit),
    );
  }

  #missing({ level, report }: Exhibit): Child {
    const add = (label: string, what: "files" | "folder") => button(label, () => this.#pickMore(what));
    if (level?.source === null) {
      const why = h("p", {}, "With the level's JMS, the level is drawn, and the problems can be repaired.");
      return section("The level", why, add("Add the JMS…", "files"));
    }
    const names = missingNames(report);
    return (
      names.length > 0 &&
      section(
        "Missing files",
        longList(names, (name) => h("code", {}, name), "plain missing", 6),
        h("div", { className: "row" }, add("Add files…", "files"), add("Add a folder…", "folder")),
      )
    );
  }

  #follow(link: Link): void {
    if (link.path === null) {
      this.session.activity.say(`This links to ${link.url}`);
    } else if (link.path === this.path) {
      this.#display.goTo(link.viewpoint);
    } else {
      const next = new ModelScreen(this.session, link.path, { ...this.settings });
      next.viewpoint = link.viewpoint;
      this.session.push(next);
    }
  }

  get #stem(): string {
    return this.session.inputs.find(({ path }) => path === this.path)?.stem ?? this.title;
  }

  #saveModel(): void {
    const { activity, shelf } = this.session;
    const exhibit = this.#exhibit;
    void activity.run(`Saving ${this.title}…`, async () => {
      const options = { ...this.settings, source: this.source, withLevel: Boolean(exhibit?.level) };
      const { files, report } = await activity.converter.run(shelf, "convert", this.session.job(this.path), options);
      const name = await this.session.save(files, this.#stem);
      const known = new Set(exhibit?.report.warnings.map(({ message }) => message));
      const losses = report.warnings.map(({ message }) => message).filter((message) => !known.has(message));
      return [`Saved ${name}`, ...losses].join("; ").concat(".");
    });
  }

  #savePage(): void {
    const exhibit = this.#exhibit;
    if (!exhibit) return;
    void this.session.activity.run("Saving the page…", async (_, signal) => {
      const page = await savedPage(exhibit);
      signal.throwIfAborted();
      download(`${this.#stem}.html`, page);
      return `Saved ${this.#stem}.html. It opens in any browser, and holds the model.`;
    });
  }
}
