import type { Shelf } from "./converter.js";
import { h } from "./dom.js";

/** Asks for files, or for a folder. The promise stays open if the person picks nothing. */
export function pick(what: "files" | "folder"): Promise<Shelf> {
  return new Promise((resolve) => {
    const input = h("input", { type: "file", multiple: true, hidden: true, webkitdirectory: what === "folder" });
    input.oncancel = () => input.remove();
    input.onchange = () => {
      resolve(new Map([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file])));
      input.remove();
    };
    document.body.append(input);
    input.click();
  });
}

/** The files of a drop, with all that its folders hold. It must be called during the event. */
export async function dropped({ items }: DataTransfer): Promise<Shelf> {
  const shelf: Shelf = new Map();
  const add = async (item: DataTransferItem & { getAsFileSystemHandle?(): Promise<FileSystemHandle | null> }) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    if (!entry?.isDirectory) return void (file && shelf.set(file.name, file));
    // Chromium cannot read entries in a page that was opened from a file, and Firefox has no handles.
    const handle = await item.getAsFileSystemHandle?.();
    await (handle ? addHandle(handle, "", shelf) : addEntry(entry, "", shelf));
  };
  await Promise.all([...items].filter(({ kind }) => kind === "file").map(add));
  return shelf;
}

async function addHandle(handle: FileSystemHandle, folder: string, shelf: Shelf): Promise<void> {
  const path = folder + handle.name;
  if (handle.kind === "file") return void shelf.set(path, await (handle as FileSystemFileHandle).getFile());
  const children: FileSystemHandle[] = [];
  for await (const child of (handle as FileSystemDirectoryHandle).values()) children.push(child);
  await Promise.all(children.map((child) => addHandle(child, `${path}/`, shelf)));
}

async function addEntry(entry: FileSystemEntry, folder: string, shelf: Shelf): Promise<void> {
  const path = folder + entry.name;
  if (entry.isFile) {
    return void shelf.set(path, await new Promise((done, fail) => (entry as FileSystemFileEntry).file(done, fail)));
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (batch.length === 0) return;
    await Promise.all(batch.map((child) => addEntry(child, `${path}/`, shelf)));
  }
}

export function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  // The browser may still be asking where to put the file.
  setTimeout(() => URL.revokeObjectURL(href), 120_000);
}
