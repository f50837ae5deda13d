// The build makes this module from the crate in ../rust.
declare module "wrlconv:bindings" {
  /** What the crate calls while it works on a request. */
  export interface Host {
    mayHave(path: string): boolean;
    read(path: string): Uint8Array;
    isComplete(): boolean;
    write(name: string, content: Uint8Array): void;
    panicked(message: string): void;
  }

  /** Requests and answers are JSON. */
  export interface Bindings {
    (source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
    convert(request: string, host: Host): string;
    view(request: string, host: Host): string;
    repair(request: string, host: Host): string;
    survey(paths: string[]): string;
    choices(): string;
  }

  /** The WebAssembly, gzipped, in base64. */
  export const packedWasm: string;

  /** Bindings that share nothing with any others. Calling them gives them their instance. */
  export function newBindings(): Bindings;
}
