// The page in Chromium, opened from its file. Closing a tab checks that it logged no error and asked for nothing.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { assertColor, launchChromium, Tab, until } from "./browser.mjs";
import {
  FIXTURES,
  filesIn,
  folderWith,
  PAGE,
  program,
  RED_PNG,
  readGlb,
  serve,
  texturedBox,
  tool,
  V2,
} from "./support.mjs";

const { unzipSync, zipSync } = tool("fflate");
const browser = await launchChromium();
after(() => browser.close());

const RED = [255, 0, 0];
const BOX = `${V2}Shape { geometry Box { } }`;
const glowing = (color, geometry) =>
  `Shape { appearance Appearance { material Material { diffuseColor 0 0 0 emissiveColor ${color} } } geometry ${geometry} }`;
const unzip = (file) => unzipSync(fs.readFileSync(file));
const textOf = (bytes) => Buffer.from(bytes).toString();

function pageTest(name, body) {
  test(name, async (t) => {
    const tab = await Tab.open(browser);
    t.after(() => tab.close());
    await body(tab);
  });
}

/** Drops new files on the page, and gives their folder. */
async function dropFiles(tab, files) {
  const folder = folderWith(files);
  await tab.drop(...Object.keys(files).map((name) => path.join(folder, name)));
  return folder;
}

test("the page is at most 8 MB, and has the notices", () => {
  const page = fs.readFileSync(PAGE, "utf8");
  assert.ok(page.length <= 8e6, `it has ${page.length} bytes`);
  for (const name of ["three.js authors", "fflate", "DejaVu", "pest"]) assert.ok(page.includes(name), name);
});

test("its policy stops a request", async (t) => {
  const server = await serve({ "/": "" });
  t.after(server.close);
  const tab = await Tab.open(browser);
  const outcome = await tab.page.evaluate(
    (url) =>
      fetch(url, { mode: "no-cors" }).then(
        () => "sent",
        () => "stopped",
      ),
    server.origin,
  );
  assert.equal(outcome, "stopped");
  assert.deepEqual(server.asked, []);
  await tab.context.close();
});

pageTest("a missing texture is listed and added, and every format is the program's", async (tab) => {
  const inputs = { "box.wrl": texturedBox("maps/red.png"), "maps/red.png": RED_PNG };
  const folder = folderWith(inputs);
  await tab.choose("Choose files…", path.join(folder, "box.wrl"));
  await tab.shows("Missing files");
  assert.equal(await tab.text(".missing"), "maps/red.png");
  assert.match(await tab.text(".warning"), /line 2.*ImageTexture/);
  assertColor(await tab.color(), [255, 255, 255]);

  await tab.choose("Add files…", path.join(folder, "maps/red.png"));
  await tab.shows("1 texture");
  assertColor(await tab.color(), RED);
  await tab.press("Wireframe");
  assertColor(await tab.color(0.45, 0.55), [0x45, 0x4c, 0x57]);

  for (const to of await tab.page.$$eval("[name=to] option", (options) => options.map(({ value }) => value))) {
    const out = folderWith(inputs);
    program(out, "box.wrl", "--to", to);
    const names = filesIn(out).filter((name) => !(name in inputs));
    await tab.page.select("[name=to]", to);
    const saved = await tab.save("Save", names.length > 1 ? "box.zip" : names[0]);
    const files = names.length > 1 ? unzip(saved) : { [names[0]]: fs.readFileSync(saved) };
    assert.deepEqual(Object.keys(files).sort(), names.sort());
    for (const name of names) assert.ok(fs.readFileSync(path.join(out, name)).equals(files[name]), name);
  }
});

pageTest("the options change what is shown and what is saved", async (tab) => {
  await dropFiles(tab, {
    "door.wrl": Buffer.from(`${V2}DEF Tür Shape { geometry Box { size 100 200 300 } }`, "latin1"),
  });
  await tab.shows("door.wrl");
  await tab.page.select("[name=encoding]", "windows-1252");
  await tab.shows("100 × 200 × 300");
  await tab.page.select("[name=units]", "cm");
  await tab.page.select("[name=up]", "z");
  await tab.shows("1 × 3 × 2 m");
  const { json } = readGlb(fs.readFileSync(await tab.save("Save", "door.glb")));
  assert.ok(json.nodes.some(({ name }) => name === "Tür"));
});

const WORLD = {
  "world.wrl": `${V2}
    NavigationInfo { type "WALK" }
    Background { skyColor 0 0 1 groundColor [ 0 1 0, 0 1 0 ] groundAngle 1.57 backUrl "red.png" }
    Fog { color 1 1 1 visibilityRange 20 }
    Viewpoint { position 0 0 10 description "Front" }
    Viewpoint { position 10 0 0 orientation 0 1 0 1.5708 description "Side" }
    Viewpoint { position 0 0 -5 orientation 0 1 0 3.1416 description "Behind" }
    Anchor { url "NEXT.wrl#Near" description "Next door" children Billboard { children ${glowing("0 0 0", "Box { size 2 2 0.001 }")} } }
    Anchor { url "https://example.com/" children Transform { translation 0 30 0 children Shape { geometry Box { } } } }`,
  "next.wrl": `${V2}Viewpoint { position 0 0 20 } DEF Near Viewpoint { position 0 0 3 } ${glowing("1 0 0", "Box { }")}`,
  "red.png": RED_PNG,
};

async function visit(tab, index, position) {
  await tab.page.select("[aria-label=Viewpoint]", String(index));
  await until("the flight", () => tab.viewer(({ eye }, to) => eye.position.distanceTo(to) < 1e-4, position));
}

pageTest("a world has its viewpoints, sky, fog, billboards and links", async (tab) => {
  await dropFiles(tab, WORLD);
  await tab.press("world.wrl");
  await tab.shows("Next door");
  assertColor(await tab.color(0.1, 0.3), [0, 0, 255]);
  assertColor(await tab.color(0.1, 0.7), [0, 255, 0]);
  // The black board is halfway into the white fog, and from the side it still faces the eye.
  assertColor(await tab.color(), [128, 128, 128]);
  await visit(tab, 1, { x: 10, y: 0, z: 0 });
  assertColor(await tab.color(0.55, 0.5), [128, 128, 128]);
  await visit(tab, 2, { x: 0, y: 0, z: -5 });
  assertColor(await tab.color(0.1, 0.3), RED);

  await tab.page.focus("canvas");
  await tab.page.keyboard.press("KeyW");
  await until("a step forward", () =>
    tab.viewer(({ eye }) => eye.position.z > -4.99 && Math.abs(eye.position.y) < 1e-4),
  );

  assert.equal(await tab.text("aside code"), "https://example.com/");
  assert.equal(await tab.page.$("a[href]"), null);
  const { json } = readGlb(fs.readFileSync(await tab.save("Save", "world.glb")));
  assert.equal(json.cameras.length, 3);

  await visit(tab, 0, { x: 0, y: 0, z: 10 });
  await tab.page.click("canvas");
  await tab.shows("← world.wrl");
  await until("the linked viewpoint", () => tab.viewer(({ eye }) => Math.abs(eye.position.z - 3) < 1e-4));
  assertColor(await tab.color(), RED);
});

pageTest("an animation plays, and can be stopped at any time", async (tab) => {
  const model = `${V2}Shape { appearance Appearance { material DEF Paint Material { diffuseColor 0 0 0 } } geometry Box { } }
    DEF Clock TimeSensor { loop TRUE cycleInterval 4 }
    DEF Glow ColorInterpolator { key [ 0 0.5 1 ] keyValue [ 1 0 0, 0 1 0, 1 0 0 ] }
    ROUTE Clock.fraction_changed TO Glow.set_fraction
    ROUTE Glow.value_changed TO Paint.set_emissiveColor`;
  await dropFiles(tab, { "glow.wrl": model });
  await tab.shows("Pause");
  await until("it to play", () => tab.viewer(({ playback }) => playback.progress > 0));
  await tab.page.focus("[aria-label=Time]");
  await tab.page.keyboard.press("Home");
  assertColor(await tab.color(), RED);
  await tab.page.click("[aria-label=Time]");
  await tab.shows("Play");
  assertColor(await tab.color(), [0, 255, 0], 30);
});

pageTest("a folder is a grid with the failures first, and saves as one zip", async (tab) => {
  const files = {
    "town/a/box.wrl": texturedBox("../red.png"),
    "town/a/box.iv": "#Inventor V2.1 ascii\nCube { }",
    "town/b/empty.wrl": V2,
    "town/red.png": RED_PNG,
    "town/z.wrl": `${V2}Shape { geometry Box { size big } }`,
  };
  await tab.drop(path.join(folderWith(files), "town"));
  await until(
    "the pictures",
    async () => (await tab.page.$(".tally")) && (await tab.text(".tally")) === "4 files · 1 failed · 1 empty",
  );
  const titles = await tab.page.$$eval(".tile", (tiles) => tiles.map(({ title }) => title));
  assert.deepEqual(titles, ["z.wrl", "b/empty.wrl", "a/box.iv", "a/box.wrl"]);
  const middle = await tab.page.$eval('[title="a/box.wrl"] img', async (image) => {
    await image.decode();
    const context = document.createElement("canvas").getContext("2d");
    context.drawImage(image, 160, 120, 1, 1, 0, 0, 1, 1);
    return [...context.getImageData(0, 0, 1, 1).data];
  });
  assertColor(middle, RED);

  const saved = unzip(await tab.save("Save All", "town-glb.zip"));
  assert.deepEqual(Object.keys(saved).sort(), ["a/box.glb", "a/box.iv.glb", "b/empty.glb", "not-converted.txt"]);
  assert.equal(readGlb(saved["a/box.glb"]).json.images.length, 1);
  assert.match(textOf(saved["not-converted.txt"]), /z\.wrl:2:/);

  await tab.page.focus(".tile");
  await tab.page.keyboard.press("Enter");
  await tab.shows("line 2");
  assert.equal(await tab.text("mark"), "big");
  await tab.page.keyboard.press("Enter");
  await tab.shows("4 files");
});

pageTest("a zip is opened, and a broken one is named", async (tab) => {
  await dropFiles(tab, { "broken.zip": "PK, and nothing more" });
  await tab.shows("Cannot unpack broken.zip");
  const zip = zipSync({
    "in/box.wrl": Buffer.from(texturedBox("RED.PNG")),
    "in/red.png": RED_PNG,
    "__MACOSX/in/._box.wrl": RED_PNG,
  });
  await dropFiles(tab, { "box.zip": zip });
  await tab.shows("1 texture");
  assertColor(await tab.color(), RED);
});

pageTest("a Halo pair is explained, visited, repaired, and saved as a page", async (tab) => {
  const halo = path.join(FIXTURES, "halo");
  const [{ problems }] = program(halo, "inspect", "arena_errors.wrl");
  await tab.drop(path.join(halo, "arena_errors.wrl"));
  await tab.shows("Add the JMS…");
  await tab.drop(path.join(halo, "arena.JMS"));
  await tab.shows("Repair");
  assert.match(await tab.text(".verdict"), new RegExp(`^${problems.length} problems`));

  const [{ name, cause, fix, center }] = problems;
  const visitProblem = async (tab) => {
    for (const text of [cause, fix]) await tab.shows(text);
    await tab.press(name);
    const at = { x: center[0], y: center[2], z: -center[1] };
    await until("the flight", () => tab.viewer(({ eye }, at) => eye.pivot.distanceTo(at) < 0.01, at));
    const redPixels = await tab.viewer((viewer) => {
      viewer.draw();
      const context = new OffscreenCanvas(200, 200).getContext("2d");
      context.drawImage(viewer.canvas, 0, 0, 200, 200);
      const { data } = context.getImageData(0, 0, 200, 200);
      return data.filter((red, index) => index % 4 === 0 && red > data[index + 1] + 100).length;
    });
    assert.ok(redPixels > 50, `${redPixels} pixels are red`);
  };
  await visitProblem(tab);

  const out = path.join(folderWith(), "arena.JMS");
  const [{ changes }] = program(halo, "repair", "arena.JMS", "-o", out);
  const saved = unzip(await tab.save("Repair", "arena-repaired.zip"));
  assert.ok(fs.readFileSync(out).equals(saved["arena.JMS"]));
  assert.ok(changes.length > 0 && changes.every(({ text }) => textOf(saved["changes.txt"]).includes(text)));

  const helper = await Tab.open(browser, await tab.save("Save as page", "arena_errors.html"));
  await visitProblem(helper);
  await helper.close();

  await tab.press("wrlconv");
  await tab.drop(path.join(halo, "arena.JMS"), path.join(halo, "arena_errors.wrl"));
  await tab.shows("Repair");
  assert.equal(await tab.text("h1"), "arena_errors.wrl");
  await tab.drop(path.join(halo, "arena.JMS"));
  await until("the level alone", async () => (await tab.text("h1")) === "arena.JMS");
  await tab.shows("stop the compile");
});

pageTest("a model's text stays text, here and in a small saved page", async (tab) => {
  const markup = "</script></title><b id=injected>&amp;<!--";
  const model = `${V2}Viewpoint { description "${markup}" }
    Anchor { url "javascript:0" description "${markup}" children ${glowing("1 0 0", "Box { }")} }
    Inline { url "${markup}" }`;
  await dropFiles(tab, { "a&amp;b.wrl": model });
  await tab.shows(markup);
  const file = await tab.save("Save as page", "a&amp;b.html");
  assert.ok(fs.statSync(file).size < 1e6);
  const saved = await Tab.open(browser, file);
  assert.equal(await saved.page.title(), "a&amp;b.wrl");
  for (const each of [saved, tab]) {
    await each.shows(markup);
    assert.equal(await each.page.$("#injected, a[href]"), null);
    assertColor(await each.color(), RED);
  }
  await saved.close();
});

test("without WebGL, only the page that has a Save button says that the model can be saved", async (t) => {
  const blind = await launchChromium("--disable-3d-apis");
  t.after(() => blind.close());
  const tab = await Tab.open(blind);
  await dropFiles(tab, { "box.wrl": BOX });
  await tab.shows("It can still be saved.");
  assert.equal(readGlb(fs.readFileSync(await tab.save("Save", "box.glb"))).json.meshes.length, 1);

  const saved = await Tab.open(blind, await tab.save("Save as page", "box.html"));
  await saved.shows("12 triangles");
  assert.match(
    await saved.text(".placeholder"),
    /cannot be drawn\. Turn it on, or open this page in another browser\.$/,
  );
  for (const each of [saved, tab]) {
    each.complaints = each.complaints.filter((text) => !/^THREE\.WebGLRenderer: .*WebGL context/.test(text));
    await each.close();
  }
});

pageTest("after a file that is too deep, and after Cancel, the next file works", async (tab) => {
  await dropFiles(tab, { "deep.wrl": `${V2}${"Group { children ".repeat(5000)}${"}".repeat(5000)}` });
  await tab.shows("could not be converted");
  assert.match(await tab.text(".error"), /nest|inside one another/);

  // Pressing it as it appears leaves no time for the conversion to end first.
  await tab.page.evaluate(() => {
    const activity = document.querySelector(".activity");
    const cancel = () => activity.textContent.includes("Converting slow") && activity.querySelector("button").click();
    new MutationObserver(cancel).observe(activity, { childList: true });
  });
  await dropFiles(tab, { "slow.wrl": BOX });
  await tab.shows("Cancelled");
  assert.equal(await tab.page.$("canvas"), null);

  await dropFiles(tab, { "box.wrl": BOX });
  await tab.shows("12 triangles");
});

test("each sample opens without a warning, and fits a phone", async () => {
  const tab = await Tab.open(browser, PAGE, { width: 360, height: 700 });
  for (const [sample, text] of [
    ["A part", "VRML 1.0"],
    ["A world", "Into the mill"],
    ["A Halo level", "stop the compile"],
  ]) {
    await tab.press(sample);
    await tab.shows(text);
    assert.equal(await tab.page.$(".message.warning"), null);
    const overflowing = () =>
      [...document.querySelectorAll("html, aside")].some((at) => at.scrollWidth > at.clientWidth);
    assert.equal(await tab.page.evaluate(overflowing), false);
    await tab.press("wrlconv");
  }
  await tab.close();
});
