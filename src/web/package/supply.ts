import type { Content, FileList, FileSource } from "./options.js";

/**
 * The files of one conversion. The library cannot wait for a file, so one that is still to be loaded is read as empty
 * and remembered. The caller then loads those, and converts again.
 */
export class Supply {
  /** Every path, unless the files come from a function. */
  readonly listing: string[] | undefined;
  readonly #source: FileSource;
  readonly #loaded = new Map<string, Uint8Array | undefined>();
  readonly #wanted = new Set<string>();

  constructor(name: string, model: Content, files: FileList | FileSource = {}) {
    if (typeof files === "function") {
      this.#source = files;
    } else {
      const loaders = new Map<string, () => Promise<Content>>();
      for (const [path, file] of files instanceof Map ? files : Object.entries(files)) {
        if (typeof file === "function") {
          loaders.set(path, file);
        } else {
          this.#loaded.set(path, bytesOf(file));
        }
      }
      this.listing = [name, ...this.#loaded.keys(), ...loaders.keys()];
      this.#source = (path) => loaders.get(path)?.();
    }
    this.#loaded.set(name, bytesOf(model));
  }

  mayHave(path: string): boolean {
    return !this.#loaded.has(path) || this.#loaded.get(path) !== undefined;
  }

  read(path: string): Uint8Array {
    if (!this.#loaded.has(path)) this.#wanted.add(path);
    return this.#loaded.get(path) ?? new Uint8Array();
  }

  /** Whether every file that was read had been loaded. */
  isComplete(): boolean {
    return this.#wanted.size === 0;
  }

  async loadWanted(): Promise<void> {
    const load = async (path: string) => {
      const content = await this.#source(path);
      this.#loaded.set(path, content === undefined ? undefined : bytesOf(content));
    };
    await Promise.all([...this.#wanted].map(load));
    this.#wanted.clear();
  }
}

function bytesOf(content: Content): Uint8Array {
  if (ArrayBuffer.isView(content)) return new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  // The byte order mark overrules the `encoding`, which is meant for the files that are still bytes.
  if (typeof content === "string") return new TextEncoder().encode(content.replace(/^\uFEFF?/, "\uFEFF"));
  if (typeof content?.byteLength === "number") return new Uint8Array(content);
  throw new TypeError("a file's content must be a Uint8Array, an ArrayBuffer or a string");
}
