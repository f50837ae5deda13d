// Builds the page and the npm package: node build.js [--out FOLDER] [--debug]

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const HERE = import.meta.dirname;
const PROJECT = resolve(HERE, "../..");
const WASM_TARGET = "wasm32-unknown-unknown";
const BROWSERS = ["chrome111", "firefox115", "safari16.4"];

const { values: options } = parseArgs({
  options: { out: { type: "string" }, debug: { type: "boolean" } },
});

/** npm runs a script in its package's folder, and paths are meant from where it was called. */
const given = (/** @type {string} */ path) => resolve(process.env.INIT_CWD ?? ".", path);

const text = (/** @type {string[]} */ ...path) => readFileSync(resolve(HERE, ...path), "utf8").replaceAll("\r\n", "\n");

const packed = (/** @type {string | Buffer} */ content) => gzipSync(content, { level: 9 }).toString("base64");

/** @param {string} program @param {string[]} words */
function run(program, ...words) {
  return execFileSync(program, words, { cwd: HERE, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

/** @type {{ target_directory: string, packages: Record<string, string>[] }} */
const metadata = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
const { version, description } = metadata.packages.find(({ name }) => name === "wrlconv") ?? {};
const out = options.out ? given(options.out) : join(PROJECT, "target/web");
const work = join(metadata.target_directory, "web-work");

/** Compiles the crate, and gives the esbuild plugin that makes it the module `wrlconv:bindings`. */
function compileCrate() {
  const profile = `--profile=${options.debug ? "dev" : "release"}`;
  // wasm-bindgen reads a section that stripping would remove, and then drops the names itself.
  const unstripped = "--config=profile.release.package.wrlconv-web.strip=false";
  run("cargo", "build", "--locked", "--lib", `--target=${WASM_TARGET}`, profile, unstripped);
  const wasm = join(metadata.target_directory, WASM_TARGET, options.debug ? "debug" : "release", "wrlconv_web.wasm");
  run("cargo", "run", "--locked", "--example=bindings", "--", wasm, work);
  const contents = `
    export const packedWasm = "${packed(readFileSync(join(work, "wrlconv_web_bg.wasm")))}";
    export function newBindings() { ${text(work, "wrlconv_web.js")}; return wasm_bindgen; }`;
  /** @type {import("esbuild").Plugin} */
  const plugin = {
    name: "bindings",
    setup(build) {
      build.onResolve({ filter: /^wrlconv:bindings$/ }, () => ({ path: "wasm", namespace: "wrlconv" }));
      build.onLoad({ filter: /./, namespace: "wrlconv" }, () => ({ contents }));
    },
  };
  return plugin;
}

/** The licences of the code in the viewer, which a saved page has too, and of the code in the converter. */
function gatherNotices() {
  const notice = (/** @type {string} */ name, /** @type {string} */ path) => `==== ${name} ====\n\n${text(path)}\n`;
  return {
    viewer: notice("wrlconv", "../../LICENSE-MIT") + notice("three.js", "node_modules/three/LICENSE"),
    converter:
      notice("fflate", "node_modules/fflate/LICENSE") + notice("Rust crates and fonts", "../../THIRD-PARTY-NOTICES"),
  };
}

/** @param {import("esbuild").Plugin} bindings @param {ReturnType<typeof gatherNotices>} notices */
async function buildPage(bindings, notices) {
  const bundle = async (/** @type {string} */ entry) => {
    const { outputFiles } = await build({
      entryPoints: [join(HERE, "page", entry)],
      bundle: true,
      minify: true,
      target: BROWSERS,
      loader: { ".svg": "dataurl" },
      plugins: [bindings],
      write: false,
    });
    return outputFiles.map((file) => file.text).join("");
  };
  const script = await bundle("main.ts");
  const style = await bundle("style.css");
  const hash = (/** @type {string} */ code) => `'sha256-${createHash("sha256").update(code).digest("base64")}'`;
  const escaped = (/** @type {string} */ plain) => plain.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  /** @type {Record<string, string | undefined>} */
  const parts = {
    version,
    // three.js fetches a model's textures from blobs.
    policy: `default-src 'none'; script-src ${hash(script)} 'wasm-unsafe-eval'; style-src ${hash(style)}; worker-src blob:; img-src blob: data:; connect-src blob:; base-uri 'none'; form-action 'none'`,
    icon: `data:image/svg+xml,${encodeURIComponent(text("page/icon.svg"))}`,
    style,
    script,
    worker: await bundle("worker.ts"),
    samples: packed(JSON.stringify(samples())),
    viewerNotices: escaped(notices.viewer),
    converterNotices: escaped(notices.converter),
  };
  const page = text("page/index.html").replace(/{{(\w+)}}/g, (_, name) => parts[name] ?? "");
  writeFileSync(join(out, `wrlconv-${version}.html`), page);
}

/** The text of each sample, by its path. The Halo level is the one that the manual uses. */
function samples() {
  const own = ["part", "world"].flatMap((folder) =>
    readdirSync(join(HERE, "samples", folder)).map((name) => [`${folder}/${name}`, text("samples", folder, name)]),
  );
  const level = ["arena.JMS", "arena_errors.wrl"].map((name) => [
    `level/${name}`,
    text(PROJECT, "tests/fixtures/halo", name),
  ]);
  return Object.fromEntries([...own, ...level]);
}

/** @param {import("esbuild").Plugin} bindings @param {ReturnType<typeof gatherNotices>} notices */
async function buildPackage(bindings, notices) {
  const folder = join(work, "package");
  await build({
    entryPoints: [join(HERE, "package/index.ts"), join(HERE, "package/three.ts")],
    bundle: true,
    splitting: true,
    format: "esm",
    target: ["node20", ...BROWSERS],
    external: ["three"],
    plugins: [bindings],
    outdir: folder,
  });
  run(process.execPath, "node_modules/typescript/bin/tsc", "--project", "package", "--outDir", folder);
  const manifest = { ...JSON.parse(text("package/manifest.json")), version, description };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  writeFileSync(join(folder, "THIRD-PARTY-NOTICES"), notices.viewer + notices.converter);
  for (const file of ["LICENSE-MIT", "LICENSE-APACHE", "LICENSE-DEJAVU"]) {
    copyFileSync(join(PROJECT, file), join(folder, file));
  }
  copyFileSync(join(HERE, "package/README.md"), join(folder, "README.md"));
  // On Windows `npm` is a batch file, so its script is run in its place.
  const npm = process.env.npm_execpath;
  if (!npm) throw new Error("start the build with `npm run build`");
  run(process.execPath, npm, "pack", folder, "--loglevel=error", `--pack-destination=${out}`);
}

rmSync(work, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
const bindings = compileCrate();
const notices = gatherNotices();
await buildPage(bindings, notices);
await buildPackage(bindings, notices);
console.log(`Built ${join(out, `wrlconv-${version}`)}.html and .tgz`);
