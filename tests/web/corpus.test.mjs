// The package gives the program's geometry, for every public model and for the benchmark's largest scan.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { filesIn, folderWith, importPackage, MODELS, needsModels, PROJECT, program, readGlb } from "./support.mjs";

const { convert } = await importPackage();

/** Sines and cosines may differ in their last bit from one platform to the next. */
function assertNear(actual, expected, scale) {
  assert.equal(actual.length, expected.length);
  const reach = scale ?? expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  const at = actual.findIndex((value, index) => !(Math.abs(value - expected[index]) <= 1e-5 * reach));
  assert.equal(at, -1, `${actual[at]} is not ${expected[at]}`);
}

function assertSameGeometry(actualBytes, expectedBytes) {
  if (expectedBytes.equals(actualBytes)) return;
  const actual = readGlb(actualBytes);
  const expected = readGlb(expectedBytes);
  const tree = ({ json }) => json.nodes.map(({ name, mesh, children }) => ({ name, mesh, children }));
  assert.deepEqual(tree(actual), tree(expected));
  for (const [key, unchanged] of Object.entries({ translation: [0, 0, 0], rotation: [0, 0, 0, 1], scale: [1, 1, 1] })) {
    const all = ({ json }) => json.nodes.flatMap((node) => node[key] ?? unchanged);
    assertNear(all(actual), all(expected));
  }
  // Normals that differ in a last bit share vertices differently, so corners are compared.
  const corners = ({ json, numbers }) =>
    (json.meshes ?? [])
      .flatMap(({ primitives }) => primitives)
      .map(({ attributes, indices }) => {
        const points = numbers(attributes.POSITION);
        if (indices === undefined) return points;
        const order = numbers(indices);
        return new Float32Array(3 * order.length).map((_, at) => points[3 * order[Math.floor(at / 3)] + (at % 3)]);
      });
  const found = corners(actual);
  const wanted = corners(expected);
  assert.equal(found.length, wanted.length);
  for (const [index, points] of wanted.entries()) assertNear(found[index], points);
}

test("the whole corpus", needsModels("corpus"), async (t) => {
  const corpus = path.join(MODELS, "corpus");
  const read = (name) => fs.promises.readFile(path.join(corpus, name));
  const files = new Map(filesIn(corpus).map((name) => [name, () => read(name)]));
  const lines = program(corpus, ".", "-o", folderWith());
  assert.ok(lines.length > 500);
  const faults = [];
  let sameBytes = 0;
  for (const line of lines) {
    const name = path.posix.normalize(line.input.replaceAll("\\", "/"));
    const result = await convert(await read(name), { name, files }).catch((error) => error);
    try {
      assert.equal(result.report.error?.code, line.error?.code);
      assert.deepEqual(result.report.counts, line.counts);
      assert.deepEqual(
        result.report.warnings.map(({ code }) => code),
        line.warnings.map(({ code }) => code),
      );
      if (line.error) continue;
      const [glb] = result.files.values();
      const expected = fs.readFileSync(line.output);
      assertSameGeometry(glb, expected);
      sameBytes += expected.equals(glb);
    } catch (fault) {
      faults.push(`${name}: ${fault.message.slice(0, 300)}`);
    }
  }
  t.diagnostic(`${lines.length} files, of which ${sameBytes} give the very same bytes`);
  assert.deepEqual(faults, []);
});

test("a scan of 86 MB", async () => {
  const folder = folderWith();
  const write =
    "import random, sys, workloads; random.seed(1); open(sys.argv[1], 'w').writelines(workloads.scan_v1(1))";
  execFileSync("python3", ["-c", write, path.join(folder, "scan.wrl")], { cwd: path.join(PROJECT, "tests/bench") });
  const scan = fs.readFileSync(path.join(folder, "scan.wrl"));
  assert.ok(scan.length > 85e6);
  const [line] = program(folder, "scan.wrl");
  const { files, report } = await convert(scan, { name: "scan.wrl" });
  assert.deepEqual(report, line);
  assertSameGeometry(files.get("scan.glb"), fs.readFileSync(path.join(folder, "scan.glb")));
});
