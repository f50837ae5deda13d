// wrlconv/three, bundled as a site would bundle it, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchChromium } from "./browser.mjs";
import { bundled, RED_PNG, serve, texturedBox, V2 } from "./support.mjs";

const FADING = `${V2}Shape { appearance Appearance { material DEF Paint Material { } } geometry Box { } }
  DEF Clock TimeSensor { loop TRUE cycleInterval 2 }
  DEF Fade ScalarInterpolator { key [ 0 1 ] keyValue [ 0 1 ] }
  ROUTE Clock.fraction_changed TO Fade.set_fraction
  ROUTE Fade.value_changed TO Paint.set_transparency`;

const server = await serve({
  "/index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
  "/main.js": bundled(`
    import * as THREE from "three";
    import { VRMLLoader } from "wrlconv/three";
    Object.assign(window, { THREE, VRMLLoader, meshOf: (scene) => scene.getObjectByProperty("type", "Mesh") });`),
  "/models/cube.wrl": "#VRML V1.0 ascii\nCube { width 4 }",
  "/models/box.wrl": texturedBox("maps/red #1.png"),
  "/models/maps/red%20%231.png": RED_PNG,
  "/models/climber.wrl": texturedBox("../shared/red.png"),
  "/models/fading.wrl": FADING,
  "/models/broken.wrl": `${V2}Shape { geometry Box { size big } }`,
  "/shared/red.png": RED_PNG,
});
const browser = await launchChromium();
after(async () => {
  await browser.close();
  server.close();
});
const page = await browser.newPage();
await page.goto(`${server.origin}/index.html`, { timeout: 0 });

test("it loads VRML 1.0 as a scene, before the manager is done", async () => {
  const events = await page.evaluate(async () => {
    const events = [];
    await new Promise((done) => {
      new VRMLLoader(new THREE.LoadingManager(done)).setPath("models/").load("cube.wrl", (scene) => {
        events.push(scene.isScene, new THREE.Box3().setFromObject(scene).max.toArray());
      });
    });
    return events;
  });
  assert.deepEqual(events, [true, [2, 1, 1]]);
});

test("it fetches a texture from the model's folder", async () => {
  const width = await page.evaluate(
    async () => meshOf(await new VRMLLoader().loadAsync("models/box.wrl")).material.map.image.width,
  );
  assert.equal(width, 1);
});

test("it leaves the model's folder only when it is allowed to", async () => {
  const load = (root) =>
    page.evaluate(async (root) => {
      const loader = root ? new VRMLLoader().setAssetRoot(root) : new VRMLLoader();
      const { counts, warnings } = (await loader.loadAsync("models/climber.wrl")).userData.report;
      return { textures: counts.textures, warnings: warnings.length };
    }, root);
  server.asked.length = 0;
  assert.deepEqual(await load(), { textures: 0, warnings: 1 });
  assert.ok(
    server.asked.every((url) => url.startsWith("/models/")),
    String(server.asked),
  );
  assert.deepEqual(await load("/"), { textures: 1, warnings: 0 });
});

test("parse gives a scene at once, and fills it", async () => {
  const hasTexture = await page.evaluate(async (text) => {
    let scene;
    await new Promise((done) => {
      scene = new VRMLLoader(new THREE.LoadingManager(done)).parse(text, "shared/");
    });
    return Boolean(meshOf(scene).material.map);
  }, texturedBox("red.png"));
  assert.ok(hasTexture);
});

test("its clips move materials too", async () => {
  const opacity = await page.evaluate(async () => {
    const scene = await new VRMLLoader().loadAsync("models/fading.wrl");
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(scene.animations[0]).play();
    mixer.update(0.5);
    return meshOf(scene).material.opacity;
  });
  assert.ok(Math.abs(opacity - 0.75) < 0.01, String(opacity));
});

test("a failure goes to onError, with its report", async () => {
  const error = await page.evaluate(() =>
    new VRMLLoader().loadAsync("models/broken.wrl").catch(({ report }) => report.error),
  );
  assert.equal(error.code, "syntax");
  assert.equal(error.line, 2);
});
