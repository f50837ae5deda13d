import { type FromWorker, type ToWorker, tasksWith } from "./tasks.js";

/** The page reads the files, since WebKit's workers cannot when it was opened from a file. */
const reads = new Map<string, { resolve(content: ArrayBuffer): void; reject(error: Error): void }>();

const send = (message: FromWorker) => postMessage(message);

const tasks = tasksWith(
  (path) =>
    new Promise((resolve, reject) => {
      reads.set(path, { resolve, reject });
      send({ read: path });
    }),
);

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  if ("task" in data) {
    try {
      send({ result: await Reflect.apply(tasks[data.task], undefined, data.parameters) });
    } catch (error) {
      send({ failure: error instanceof Error ? error.message : String(error) });
    }
    return;
  }
  if ("content" in data) {
    reads.get(data.path)?.resolve(data.content);
  } else {
    reads.get(data.path)?.reject(new Error(data.failure));
  }
  reads.delete(data.path);
});
