// The npm package in Node, against the program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import {
  FIXTURES,
  filesIn,
  folderWith,
  importPackage,
  program,
  projectWithPackage,
  RED_PNG,
  readGlb,
  texturedBox,
  V2,
  WEB,
} from "./support.mjs";

const { convert, repair, WrlconvError } = await importPackage();
const BOX = `${V2}Shape { geometry Box { size 1 2 3 } }\n`;
const fixture = (name) => fs.readFileSync(path.join(FIXTURES, name));
const failureOf = (promise) =>
  promise.then(
    () => assert.fail("it did not fail"),
    (error) => error,
  );

for (const to of ["glb", "gltf", "obj", "vrml2", "stl", "3mf"]) {
  test(`${to} has the program's files and report`, async () => {
    const inputs = { "box.wrl": `${texturedBox("maps/red.png")}Unheard { }`, "maps/red.png": RED_PNG };
    const folder = folderWith(inputs);
    const [line] = program(folder, "box.wrl", "--to", to);
    const { files, report } = await convert(Buffer.from(inputs["box.wrl"]), { name: "box.wrl", to, files: inputs });

    const written = filesIn(folder).filter((name) => !(name in inputs));
    assert.deepEqual([...files.keys()].sort(), written.sort());
    for (const name of written)
      assert.deepEqual(Buffer.from(files.get(name)), fs.readFileSync(path.join(folder, name)));
    assert.equal([...files.keys()][0], report.output);
    assert.deepEqual(report, { ...line, references: [{ name: "maps/red.png", path: "maps/red.png" }] });
  });
}

test("text needs no option, and a gzipped file no name", async () => {
  const { files, report } = await convert(gzipSync(`${V2}Shape { geometry Text { string "Größe" } }`));
  assert.deepEqual([...files.keys()], ["model.glb"]);
  assert.deepEqual(report.warnings, []);
  assert.ok(report.counts.triangles > 100);
});

test("units, scale and the up axis change the geometry", async () => {
  const { files } = await convert(BOX, { to: "obj", units: "cm", scale: 100, up: "z" });
  const points = [
    ...Buffer.from(files.get("model.obj"))
      .toString()
      .matchAll(/^v (\S+) (\S+) (\S+)/gm),
  ];
  assert.deepEqual(
    [1, 2, 3].map((axis) => Math.max(...points.map((point) => point[axis]))),
    [0.5, 1.5, 1],
  );
});

test("the encoding applies to bytes, and not to text", async () => {
  const text = `${V2}DEF Tür Shape { geometry Box { } }`;
  for (const model of [Buffer.from(text, "latin1"), text, new Uint8Array(Buffer.from(text, "latin1")).buffer]) {
    const { files } = await convert(model, { encoding: "windows-1252" });
    assert.equal(readGlb(files.get("model.glb")).json.nodes[0].name, "Tür");
  }
});

test("a failure carries its report", async () => {
  const broken = `${V2}Shape { geometry Box { size 1 two 3 } }`;
  const error = await failureOf(convert(broken, { name: "a.wrl" }));
  const [line] = program(folderWith({ "a.wrl": broken }), "a.wrl");
  assert.ok(error instanceof WrlconvError);
  assert.equal(error.code, "syntax");
  assert.match(error.message, /^a\.wrl:2:\d+: /);
  assert.deepEqual(error.report, line);
});

test("an option that cannot be used is named", async () => {
  for (const [options, word] of [
    [{ to: "fbx" }, "fbx"],
    [{ unit: "mm" }, "unit"],
    [{ encoding: "elvish" }, "elvish"],
    [{ scale: 0 }, "scale"],
  ]) {
    const error = await failureOf(convert(BOX, options));
    assert.equal(error.report.error.code, "bad-option");
    assert.match(error.message, new RegExp(word));
  }
});

test("of a list, only the files that are needed are loaded, in any letter case", async () => {
  const loaded = [];
  const lazy = (name, content) => [name, async () => loaded.push(name) && content];
  const files = new Map([
    lazy("Parts/Box.wrl", texturedBox("../red.png")),
    lazy("red.png", RED_PNG),
    lazy("other.png", RED_PNG),
  ]);
  const { report } = await convert(`${V2}Inline { url "../parts\\\\box.WRL" }`, { name: "city/a.wrl", files });
  assert.deepEqual(loaded, ["Parts/Box.wrl", "red.png"]);
  assert.deepEqual(report.warnings, []);
  assert.equal(report.counts.textures, 1);
});

test("a function is asked once for each file, and never for one outside its folder", async () => {
  const asked = [];
  const files = async (name) => asked.push(name) && { "box.wrl": texturedBox("red.png"), "red.png": RED_PNG }[name];
  const urls = ["box.wrl", "box.wrl", "gone.wrl", "../secret.wrl", "a/../../secret.wrl", "%2e%2e/secret.wrl"];
  const { report } = await convert(V2 + urls.map((url) => `Inline { url "${url}" }`).join("\n"), { files });
  assert.equal(report.counts.textures, 1);
  assert.equal(new Set(asked).size, asked.length);
  assert.ok(
    asked.every((name) => !name.split("/").includes("..")),
    String(asked),
  );
  assert.ok(report.references.some(({ name, path }) => name === "gone.wrl" && path === null));
});

test("a model that is only a missing inline names it", async () => {
  const error = await failureOf(convert(`${V2}Inline { url "gone.wrl" }`));
  assert.deepEqual(error.report.error.missing, ["gone.wrl"]);
});

test("a model that is too deep fails clearly, and those beside it still convert", async () => {
  const deep = (depth) => `#VRML V1.0 ascii\n${"Separator {".repeat(depth)} Cube { } ${"}".repeat(depth)}`;
  const [first, tooDeep, nearLimit, last] = await Promise.allSettled(
    [deep(100), deep(5000), deep(990), BOX].map((text) => convert(text)),
  );
  assert.equal(tooDeep.reason.code, "limit");
  // How deep an engine can go depends on its version.
  if (nearLimit.reason) assert.match(nearLimit.reason.message, /nested too deeply/);
  assert.equal(first.value.report.counts.triangles, 12);
  assert.equal(last.value.report.counts.triangles, 12);
});

test("a Halo error file finds its JMS, and has the program's problems", async () => {
  const files = { "arena.JMS": fixture("halo/arena.JMS"), "arena_errors.wrl": fixture("halo/arena_errors.wrl") };
  const [line] = program(folderWith(files), "arena_errors.wrl");
  const { report } = await convert(files["arena_errors.wrl"], { name: "arena_errors.wrl", files });
  assert.ok(report.problems[0].source);
  assert.deepEqual(report.problems, line.problems);
});

test("a repaired level is the program's", async () => {
  const folder = folderWith({ "arena.JMS": fixture("halo/arena.JMS"), "out/keep": "" });
  const [line] = program(folder, "repair", "arena.JMS", "-o", "out/arena.JMS", "--large");
  const { files, report } = await repair(fixture("halo/arena.JMS"), { name: "arena.JMS", large: true });
  assert.ok(report.changes.length > 0);
  assert.deepEqual(report, { ...line, output: "arena.JMS" });
  assert.deepEqual(Buffer.from(files.get("arena.JMS")), fs.readFileSync(path.join(folder, "out/arena.JMS")));
});

test("the types hold for a strict caller", () => {
  const source = `
    import type { Scene } from "three";
    import { convert, type Report } from "wrlconv";
    import { VRMLLoader } from "wrlconv/three";
    export const result: { files: Map<string, Uint8Array>; report: Report } = await convert("", { to: "obj" });
    export const scene: Scene = await new VRMLLoader().setAssetRoot("/").loadAsync("a.wrl");
    // @ts-expect-error
    await convert("", { to: "fbx" });`;
  const cwd = projectWithPackage({ "main.ts": source });
  const tsc = path.join(WEB, "node_modules/typescript/bin/tsc");
  const words = [tsc, "--strict", "--noEmit", "--module", "nodenext", "--target", "es2022", "main.ts"];
  execFileSync(process.execPath, words, { cwd, stdio: ["ignore", "inherit", "inherit"] });
});
