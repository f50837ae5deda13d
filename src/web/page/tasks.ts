import { unzipSync, zipSync } from "fflate";
import { bindings, run } from "../package/engine.js";
import { failedReport } from "../package/failure.js";
import { convert, repair } from "../package/index.js";
import type { ConvertOptions, Files, Format, ReadOptions, RepairOptions } from "../package/options.js";
import type { Description, Exhibit } from "./exhibit.js";

/** A file that can be opened. The `stem` is one that no other input in its folder has. */
export interface Input {
  path: string;
  stem: string;
  is_level: boolean;
}

export interface Choices {
  formats: Format[];
  units: NonNullable<ReadOptions["units"]>[];
}

/** One file among all that are open. */
export interface Job {
  path: string;
  paths: string[];
}

/** A tab has room for little more. */
const MOST_UNZIPPED_BYTES = 2 ** 31;

/** What the worker can do. It gets the content of each open file from `read`. */
export function tasksWith(read: (path: string) => Promise<ArrayBuffer>) {
  const filesOf = ({ path, paths }: Job) => ({ name: path, files: new Map(paths.map((at) => [at, () => read(at)])) });
  return {
    async choices(): Promise<Choices> {
      return JSON.parse((await bindings()).choices());
    },

    async survey(paths: string[]): Promise<Input[]> {
      return JSON.parse((await bindings()).survey(paths));
    },

    /** Without `details`, the places from which to see Halo problems are not searched for. */
    async view(job: Job, options: ReadOptions & { details: boolean }): Promise<Exhibit> {
      const result = await run<Description>("view", await read(job.path), { ...options, ...filesOf(job) });
      if ("answer" in result) return { ...result.answer, glb: [...result.files.values()][0] };
      const report = failedReport(job.path, result.failure);
      const excerpts = { error: "", warnings: [] };
      return { report, excerpts, size: null, is_in_metres: false, links: [], level: null, glb: undefined };
    },

    async convert(job: Job, options: ConvertOptions) {
      return convert(await read(job.path), { ...options, ...filesOf(job) });
    },

    async repair(path: string, options: RepairOptions) {
      return repair(await read(path), { ...options, name: path });
    },

    async zip(files: Files): Promise<Uint8Array<ArrayBuffer>> {
      return zipSync(Object.fromEntries(files), { level: 3 });
    },

    async unzip(zip: ArrayBuffer): Promise<Files> {
      let total = 0;
      const files = unzipSync(new Uint8Array(zip), {
        filter({ name, originalSize }) {
          total += originalSize;
          if (total > MOST_UNZIPPED_BYTES) throw new Error("it holds more than 2 GiB; unpack it, and open the folder");
          return !/[/\\]$/.test(name);
        },
      });
      return new Map(Object.entries(files).map(([name, content]) => [name.replaceAll("\\", "/"), content]));
    },
  };
}

export type Tasks = ReturnType<typeof tasksWith>;

export type ToWorker =
  | { task: keyof Tasks; parameters: unknown[] }
  | { path: string; content: ArrayBuffer }
  | { path: string; failure: string };

export type FromWorker = { read: string } | { result: unknown } | { failure: string };
