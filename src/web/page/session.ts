import type { Files } from "../package/options.js";
import type { Activity } from "./activity.js";
import type { Shelf } from "./converter.js";
import { fileName } from "./exhibit.js";
import { download } from "./picking.js";
import type { Choices, Input, Job } from "./tasks.js";

/** Something that fills the page. */
export interface Screen {
  readonly element: HTMLElement;
  readonly title: string;
  /** Called each time that it comes into view. */
  enter(): void;
  /** Called when it will not be shown again. */
  close?(): void;
  /** Takes dropped files if it has been waiting for them, and says whether it did. */
  accept?(files: Shelf): Promise<boolean>;
}

/** The files that were opened together, and what their screens share. */
export class Session {
  constructor(
    readonly shelf: Shelf,
    readonly inputs: Input[],
    readonly choices: Choices,
    readonly activity: Activity,
    /** Shows a screen, from which Back leads to the present one. */
    readonly push: (screen: Screen) => void,
  ) {}

  job(path: string): Job {
    return { path, paths: [...this.shelf.keys()] };
  }

  /** Saves one file as it is, and several as a zip. It gives the name. */
  async save(files: Files, zipStem: string): Promise<string> {
    const [only] = files;
    const isAlone = only !== undefined && files.size === 1;
    const name = isAlone ? fileName(only[0]) : `${zipStem}.zip`;
    download(name, isAlone ? only[1] : await this.activity.converter.run(this.shelf, "zip", files));
    return name;
  }
}

/** The same files, with what each zip holds in a folder of its name. */
export async function unzipped(files: Shelf, activity: Activity): Promise<Shelf> {
  const shelf: Shelf = new Map();
  for (const [path, file] of files) {
    // A zip that merely lies in a folder is not what the person came for.
    if (!/^[^/]+\.zip$/i.test(path)) {
      shelf.set(path, file);
      continue;
    }
    const content = await activity.converter.run(files, "unzip", await file.arrayBuffer()).catch((error: Error) => {
      throw Object.assign(error, { message: `cannot unpack ${path}: ${error.message}` });
    });
    for (const [name, bytes] of content) {
      // A name that climbs out of the zip would also climb out of the one that Save All writes.
      const parts = name.split("/").filter((part) => !["", ".", ".."].includes(part));
      shelf.set([path.slice(0, -".zip".length), ...parts].join("/"), new Blob([bytes]));
    }
  }
  return shelf;
}
