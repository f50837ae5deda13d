import type { Bindings, Host } from "wrlconv:bindings";
import type { Content, ConvertOptions, Files, RepairOptions } from "./options.js";
import { unpack } from "./packing.js";
import type { Failure } from "./report.js";
import { Supply } from "./supply.js";

/** What the crate answered, or else why it could not. */
export type Result<Answer> = { answer: Answer; files: Files } | { failure: Failure };

/** An instance never gives memory back, so it is dropped after it has handled more bytes than this at once. */
const MOST_KEPT_BYTES = 32 << 20;

let compiled: Promise<WebAssembly.Module> | undefined;
let instance: Promise<Bindings> | undefined;

/** The crate's functions. The first call loads and compiles them. */
export function bindings(): Promise<Bindings> {
  instance ??= instantiate();
  return instance;
}

async function instantiate(): Promise<Bindings> {
  const { newBindings, packedWasm } = await import("wrlconv:bindings");
  compiled ??= unpack(packedWasm).then((wasm) => WebAssembly.compile(wasm));
  const fresh = newBindings();
  await fresh({ module_or_path: await compiled });
  return fresh;
}

/** Runs one of the crate's operations, as often as it takes to supply the files that it asks for. */
export async function run<Answer>(
  operation: "convert" | "view" | "repair",
  model: Content,
  { files, ...options }: ConvertOptions & RepairOptions & { name: string },
): Promise<Result<Answer>> {
  const supply = new Supply(options.name, model, files);
  const request = JSON.stringify({ ...options, listing: supply.listing });
  for (;;) {
    const used = bindings();
    const crate = await used;
    // Another conversion may have broken the instance while this one waited for it.
    if (used !== instance) continue;
    const call = new Call(supply);
    try {
      const answer = crate[operation](request, call);
      if (call.bytes > MOST_KEPT_BYTES) instance = undefined;
      if (supply.isComplete()) return { answer: JSON.parse(answer), files: call.files };
    } catch (cause) {
      // The crate throws text for options that it cannot use. Anything else stopped it midway.
      if (typeof cause === "string") return { failure: { code: "bad-option", message: cause } };
      instance = undefined;
      return { failure: explain(cause, call.panic) };
    }
    await supply.loadWanted();
  }
}

/** The files that go in and out during one call of the crate. */
class Call implements Host {
  readonly files: Files = new Map();
  bytes = 0;
  panic: string | undefined;

  constructor(private readonly supply: Supply) {}

  mayHave(path: string): boolean {
    return this.supply.mayHave(path);
  }

  read(path: string): Uint8Array {
    const content = this.supply.read(path);
    this.bytes += content.length;
    return content;
  }

  isComplete(): boolean {
    return this.supply.isComplete();
  }

  write(name: string, content: Uint8Array): void {
    this.bytes += content.length;
    this.files.set(name, content.slice());
  }

  panicked(message: string): void {
    this.panic = message;
  }
}

/** Without a panic, the engine ran out of stack or of memory. Only the wording of its error says which. */
function explain(cause: unknown, panic: string | undefined): Failure {
  if (panic !== undefined) return { code: "internal", message: `wrlconv has a bug: ${panic}` };
  const message = /call stack|recursion/i.test(String(cause))
    ? "the model's nodes are nested too deeply for WebAssembly; the wrlconv program allows more"
    : "the model is too large for the memory that WebAssembly has; the wrlconv program can use more";
  return { code: "limit", message };
}
