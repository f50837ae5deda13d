// The looks check of tests/judges, on the page's own viewer.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compare } from "../judges/looks/compare.mjs";
import { launchChromium, Tab } from "./browser.mjs";
import { MODELS, PAGE, PROJECT } from "./support.mjs";

const CORPUS = path.join(MODELS, "corpus");
const PICTURES = path.join(CORPUS, "looks");
const EXPECTED = path.join(PROJECT, "tests/judges/expected");

/** Runs in the page. The references all have a headlight and a plain background, and show the model at rest. */
async function bothPictures(viewer, { camera, background }, referenceBytes) {
  const SIZE = 128;
  const { stage, eye, canvas, playback } = viewer;
  const point = (numbers) => eye.position.clone().fromArray(numbers);
  playback.choose(-1, false);
  playback.isPlaying = false;
  stage.headlight.visible = true;
  stage.sky.clear().background.setStyle(`rgb(${background})`);
  stage.scene.fog = null;
  viewer.viewpoint = undefined;
  viewer.eye = eye.constructor.looking(point(camera.position), point(camera.target), camera.fov);
  const reference = await createImageBitmap(new Blob([new Uint8Array(referenceBytes)]));
  const pixels = (image) => {
    const context = new OffscreenCanvas(SIZE, SIZE).getContext("2d", { willReadFrequently: true });
    context.drawImage(image, 0, 0, SIZE, SIZE);
    return { width: SIZE, height: SIZE, data: [...context.getImageData(0, 0, SIZE, SIZE).data] };
  };
  viewer.draw();
  return [pixels(reference), pixels(canvas)];
}

const skip =
  !fs.existsSync(PICTURES) && !process.env.WRLCONV_REQUIRE_MODELS && "the reference pictures are not at hand";

test("the page draws each model as view3dscene does", { skip }, async (t) => {
  const rows = Object.entries(JSON.parse(fs.readFileSync(path.join(EXPECTED, "looks.json"), "utf8")));
  const exceptions = fs.readFileSync(path.join(EXPECTED, "looks-exceptions.tsv"), "utf8").trim().split("\n");
  const browser = await launchChromium();
  t.after(() => browser.close());
  const tab = await Tab.open(browser, PAGE);
  await tab.drop(CORPUS);
  await tab.press("Stop");

  const failed = new Map();
  for (const [name, row] of rows) {
    await tab.page.$eval(`.tile[title="${name}"]`, (tile) => {
      tile.click();
      Object.assign(document.querySelector("wrlconv-display").style, { width: "256px", height: "256px" });
    });
    await tab.page.waitForFunction(() => document.querySelector("canvas")?.width === 256, { polling: 20 });
    const reference = [...fs.readFileSync(path.join(PICTURES, row.picture))];
    const { faults } = compare(...(await tab.viewer(bothPictures, row, reference)), row);
    if (faults) failed.set(name, faults);
    await tab.page.$eval(".back", (back) => back.click());
  }
  t.diagnostic(`${rows.length - failed.size} of ${rows.length} pass`);
  const excepted = exceptions.map((line) => line.split("\t")[0]);
  assert.deepEqual([...failed.keys()].sort(), excepted.sort(), [...failed].join("\n"));
  await tab.close();
});
