import { FileLoader, Loader, Scene } from "three";
import { readGlb } from "./gltf.js";
import { convert } from "./index.js";
import type { Content, ReadOptions } from "./options.js";

/**
 * Loads VRML 1.0, VRML 2.0 and Open Inventor files, in the place of three.js's own `VRMLLoader`.
 *
 * The scene's `animations` has the clips, and its `userData.report` says what was skipped or repaired.
 */
export class VRMLLoader extends Loader<Scene> {
  /** The address of the folder that referenced files may be fetched from. Without one, it is the model's own. */
  assetRoot: string | undefined;
  options: Omit<ReadOptions, "name" | "files"> = {};

  /** Lets models refer to files anywhere in a folder, which must hold the models too. */
  setAssetRoot(url: string): this {
    this.assetRoot = url;
    return this;
  }

  setOptions(options: typeof this.options): this {
    this.options = options;
    return this;
  }

  override load(
    url: string,
    onLoad?: (scene: Scene) => void,
    onProgress?: (event: ProgressEvent) => void,
    onError: (error: unknown) => void = console.error,
  ): void {
    const file = new FileLoader(this.manager).setPath(this.path).setResponseType("arraybuffer");
    file.setRequestHeader(this.requestHeader).setWithCredentials(this.withCredentials);
    const loading = file.loadAsync(url, onProgress).then((data) => {
      const address = absolute(this.path + url);
      const name = hasFolder(address) ? (address.pathname.split("/").at(-1) ?? "") : "";
      const folder = this.resourcePath || (hasFolder(address) ? new URL(".", address).href : undefined);
      return this.#read(data, folder, decode(name) || "model.wrl");
    });
    this.#track(url, loading, (scene) => onLoad?.(scene), onError);
  }

  /** Reads a model whose referenced files are in the folder at `path`. */
  parseAsync(data: Content, path = ""): Promise<Scene> {
    return this.#read(data, this.resourcePath || path, "model.wrl");
  }

  /** The scene is empty at first, and is filled before the manager's `onLoad`. To wait for it, use `parseAsync`. */
  parse(data: Content, path = ""): Scene {
    const scene = new Scene();
    this.#track(path, this.parseAsync(data, path), (read) => fill(scene, read), console.error);
    return scene;
  }

  /** Keeps the manager waiting until the caller has been told. */
  async #track(
    url: string,
    loading: Promise<Scene>,
    onLoad: (scene: Scene) => void,
    onError: (error: unknown) => void,
  ): Promise<void> {
    this.manager.itemStart(url);
    try {
      onLoad(await loading);
    } catch (error) {
      onError(error);
      this.manager.itemError(url);
    } finally {
      this.manager.itemEnd(url);
    }
  }

  async #read(data: Content, folderUrl: string | undefined, fileName: string): Promise<Scene> {
    const place = folderUrl === undefined ? undefined : this.#placeOf(folderUrl);
    const { files, report } = await convert(data, {
      ...this.options,
      name: (place?.folder ?? "") + fileName,
      files: (path) => place && this.#fetch(new URL(path.split("/").map(encodeURIComponent).join("/"), place.root)),
    });
    const [glb = new Uint8Array()] = files.values();
    const gltf = await readGlb(glb);
    const scene = fill(new Scene(), gltf.scene);
    scene.animations = gltf.animations;
    scene.userData.report = report;
    return scene;
  }

  /** The asset root, and the path from there to the model's folder. */
  #placeOf(folderUrl: string): { root: URL; folder: string } {
    const folder = absoluteFolder(folderUrl);
    const root = this.assetRoot === undefined ? folder : absoluteFolder(this.assetRoot);
    if (!folder.href.startsWith(root.href)) throw new Error(`the asset root ${root} does not hold ${folder}`);
    return { root, folder: decode(folder.href.slice(root.href.length)) };
  }

  /** A file that cannot be fetched is missing, which costs a warning and not the model. */
  async #fetch(url: URL): Promise<Content | undefined> {
    const request: RequestInit = {
      headers: this.requestHeader,
      credentials: this.withCredentials ? "include" : "same-origin",
    };
    const response = await fetch(this.manager.resolveURL(url.href), request).catch(() => undefined);
    return response?.ok ? response.arrayBuffer() : undefined;
  }
}

function fill(scene: Scene, from: Pick<Scene, "children" | "animations" | "userData">): Scene {
  for (const child of [...from.children]) scene.add(child);
  scene.animations = from.animations;
  scene.userData = from.userData;
  return scene;
}

function absolute(url: string): URL {
  return new URL(url, globalThis.document?.baseURI ?? globalThis.location?.href ?? "file:///");
}

function absoluteFolder(url: string): URL {
  return new URL(".", absolute(url === "" || url.endsWith("/") ? url : `${url}/`));
}

/** A `blob:` or `data:` address has none. */
function hasFolder(url: URL): boolean {
  return url.pathname.startsWith("/");
}

/** A server's names may have a percent sign that starts no escape. */
function decode(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
