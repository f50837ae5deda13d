// What the tests of the page and the package share. They test the built files, in WRLCONV_WEB or else target/web.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

export const PROJECT = path.resolve(import.meta.dirname, "../..");
export const WEB = path.join(PROJECT, "src/web");
export const FIXTURES = path.join(PROJECT, "tests/fixtures");
export const MODELS = path.resolve(process.env.WRLCONV_MODELS ?? path.join(PROJECT, "target/models"));
export const V2 = "#VRML V2.0 utf8\n";

const PROGRAM = process.env.WRLCONV ?? path.join(PROJECT, "target/release/wrlconv");
const BUILT = process.env.WRLCONV_WEB ?? path.join(PROJECT, "target/web");
const VERSION = fs.readFileSync(path.join(PROJECT, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m)[1];
export const PAGE = path.resolve(BUILT, `wrlconv-${VERSION}.html`);
export const PACKAGE = path.resolve(BUILT, `wrlconv-${VERSION}.tgz`);

/** Loads one of the tools that src/web installs. */
export const tool = createRequire(path.join(WEB, "package.json"));

/** A picture of one pure red pixel. */
export const RED_PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
  "base64",
);

export const texturedBox = (url) =>
  `${V2}Shape { appearance Appearance { texture ImageTexture { url "${url}" } } geometry Box { } }\n`;

const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "wrlconv-web-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

/** A new folder with these files in it. */
export function folderWith(files = {}) {
  const folder = fs.mkdtempSync(path.join(scratch, "files-"));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** The files in a folder at any depth, with slashes. */
export function filesIn(folder) {
  const names = fs.readdirSync(folder, { recursive: true });
  return names
    .filter((name) => fs.statSync(path.join(folder, name)).isFile())
    .map((name) => name.replaceAll("\\", "/"));
}

/** Options for a test that needs public models: it is skipped without them, unless they are required. */
export function needsModels(name) {
  const canRun = fs.existsSync(path.join(MODELS, name)) || process.env.WRLCONV_REQUIRE_MODELS;
  return { skip: !canRun && `${name} is missing; run \`python tests/fetch_models.py\`` };
}

/** Runs the program with --json in a folder, and gives its lines. */
export function program(cwd, ...words) {
  const run = spawnSync(path.resolve(PROGRAM), [...words, "--json"], { cwd, encoding: "utf8", maxBuffer: 1 << 30 });
  assert.ifError(run.error);
  return run.stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** A new project that has installed the package, and has three.js and its types. */
export function projectWithPackage(files = {}) {
  const folder = folderWith({ "package.json": '{ "type": "module" }', ...files });
  const npm = process.env.npm_execpath;
  assert.ok(npm, "start the tests with `npm run`");
  const words = [npm, "install", "--prefix", folder, "--offline", "--no-audit", "--no-fund", PACKAGE];
  execFileSync(process.execPath, words, { cwd: folder });
  for (const name of ["three", "@types"]) {
    fs.symlinkSync(path.join(WEB, "node_modules", name), path.join(folder, "node_modules", name), "junction");
  }
  return folder;
}

/** The package's exports, as a program that has installed it gets them. */
export function importPackage() {
  const folder = projectWithPackage({ "main.js": 'export * from "wrlconv";' });
  return import(pathToFileURL(path.join(folder, "main.js")));
}

/** One script for a browser, from a module that may import the package and three.js. */
export function bundled(source) {
  const absWorkingDir = projectWithPackage({ "main.js": source });
  const options = { absWorkingDir, entryPoints: ["main.js"], bundle: true, format: "esm", write: false };
  return tool("esbuild").buildSync(options).outputFiles[0].text;
}

/** Serves files by their paths on loopback, and keeps each path that was asked for. */
export async function serve(files) {
  const asked = [];
  const server = http.createServer(({ url }, response) => {
    asked.push(url);
    const type = { ".js": "text/javascript", ".html": "text/html" }[path.extname(url)] ?? "application/octet-stream";
    response.writeHead(Object.hasOwn(files, url) ? 200 : 404, { "content-type": type }).end(files[url]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { asked, origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

/** A GLB's JSON, and the numbers of any of its accessors. */
export function readGlb(bytes) {
  const buffer = Buffer.from(new Uint8Array(bytes).buffer);
  assert.equal(buffer.toString("latin1", 0, 4), "glTF");
  assert.equal(buffer.readUInt32LE(8), buffer.length);
  const jsonEnd = 20 + buffer.readUInt32LE(12);
  const json = JSON.parse(buffer.toString("utf8", 20, jsonEnd));
  const numbers = (index) => {
    const { bufferView, byteOffset = 0, componentType, count, type } = json.accessors[index];
    const Numbers = { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array }[componentType];
    const start = jsonEnd + 8 + (json.bufferViews[bufferView].byteOffset ?? 0) + byteOffset;
    return new Numbers(buffer.buffer, start, count * (type === "VEC3" ? 3 : 1));
  };
  return { json, numbers };
}
