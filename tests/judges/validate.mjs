// Runs the Khronos validator on each glTF file named on standard input, and prints its errors and warnings as JSON.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// Unlike import, require looks in NODE_PATH.
const validator = createRequire(import.meta.url)("gltf-validator");
const SEVERITIES = ["error", "warning"];

// A small Buffer is a view into a shared pool, and the validator would read from the start of that.
const bytesOf = (path) => new Uint8Array(readFileSync(path));

const findings = {};
for (const path of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const externalResourceFunction = async (uri) => bytesOf(join(dirname(path), decodeURIComponent(uri)));
  const report = await validator.validateBytes(bytesOf(path), { externalResourceFunction });
  findings[path] = report.issues.messages
    .filter(({ severity }) => severity in SEVERITIES)
    .map(({ severity, code, pointer }) => [SEVERITIES[severity], code, pointer]);
}
console.log(JSON.stringify(findings));
