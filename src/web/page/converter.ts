import type { FromWorker, Tasks, ToWorker } from "./tasks.js";

/** The open files, by their paths. */
export type Shelf = Map<string, Blob>;

/** What a task rejects with when it is cancelled. */
export class Cancelled extends Error {}

let script: string | undefined;

/** A worker that does one task at a time. A new task cancels the one before it. */
export class Converter {
  #worker: Worker | undefined;
  #reject: ((error: Error) => void) | undefined;

  run<Task extends keyof Tasks>(shelf: Shelf, task: Task, ...parameters: Parameters<Tasks[Task]>) {
    this.cancel();
    script ??= URL.createObjectURL(new Blob([document.getElementById("worker")?.textContent ?? ""]));
    this.#worker ??= new Worker(script);
    const worker = this.#worker;
    return new Promise<Awaited<ReturnType<Tasks[Task]>>>((resolve, reject) => {
      this.#reject = reject;
      worker.onerror = (event) => this.#stop(new Error(event.message ?? "the converter could not be started"));
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if ("read" in data) return void supply(worker, data.read, shelf);
        this.#reject = undefined;
        if ("result" in data) return resolve(data.result as Awaited<ReturnType<Tasks[Task]>>);
        reject(new Error(data.failure));
      };
      worker.postMessage({ task, parameters } satisfies ToWorker);
    });
  }

  /** WebAssembly cannot be interrupted, so the worker is ended, and the next task starts another. */
  cancel(): void {
    if (this.#reject) this.close();
  }

  /** Ends the worker even if it is idle, which frees its memory. */
  close(): void {
    this.#stop(new Cancelled());
  }

  #stop(error: Error): void {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#reject?.(error);
    this.#reject = undefined;
  }
}

async function supply(worker: Worker, path: string, shelf: Shelf): Promise<void> {
  try {
    const content = await (shelf.get(path) as Blob).arrayBuffer();
    worker.postMessage({ path, content } satisfies ToWorker, [content]);
  } catch {
    const failure = `${path} cannot be read: it has changed since it was opened, or is too large for the browser`;
    worker.postMessage({ path, failure } satisfies ToWorker);
  }
}
