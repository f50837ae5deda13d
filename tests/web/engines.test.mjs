// The page in Firefox and in WebKit, opened from its file. Both need a display, such as xvfb-run's, for WebGL.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertColor, colorInPage, installed, PATIENCE, until } from "./browser.mjs";
import { filesIn, folderWith, PAGE, RED_PNG, readGlb, serve, texturedBox, tool } from "./support.mjs";

/** Opens a textured model and a sample, and saves the model as a GLB and as a page. */
async function useThePage({ open, run, downloads }) {
  const shows = (text) =>
    until(text, () =>
      run(
        (text) =>
          document.querySelector("main")?.textContent.includes(text) && !document.querySelector("[data-state=busy]"),
        text,
      ),
    );
  const press = (label) =>
    run(
      (label) => [...document.querySelectorAll("button, strong")].find((at) => at.textContent === label).click(),
      label,
    );
  const save = async (label, name) => {
    await press(label);
    const isWhole = (file) => path.basename(file) === name && fs.statSync(path.join(downloads, file)).size > 0;
    return path.join(downloads, await until(name, () => filesIn(downloads).find(isWhole)));
  };

  await open(pathToFileURL(PAGE).href);
  await until("the converter", () => run(() => document.querySelector("main[data-ready]") !== null));
  await press("A Halo level");
  await shows("stop the compile");

  const files = { "box.wrl": [...Buffer.from(texturedBox("red.png"))], "red.png": [...RED_PNG] };
  await run((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of Object.entries(files)) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    dispatchEvent(Object.assign(new Event("drop"), { dataTransfer }));
  }, files);
  await shows("1 texture");
  assertColor(await run(colorInPage, 0.5, 0.5), [255, 0, 0]);
  assert.equal(readGlb(fs.readFileSync(await save("Save", "box.glb"))).json.images.length, 1);

  await open(pathToFileURL(await save("Save as page", "box.html")).href);
  await shows("Wireframe");
  assertColor(await run(colorInPage, 0.5, 0.5), [255, 0, 0]);
}

test("Firefox", async (t) => {
  const downloads = folderWith();
  const browser = await tool("puppeteer-core").launch({
    browser: "firefox",
    executablePath: installed("firefox-esr"),
    headless: false,
    timeout: PATIENCE,
    extraPrefsFirefox: {
      "app.update.enabled": false,
      "browser.download.alwaysOpenPanel": false,
      "browser.download.dir": downloads,
      "browser.download.folderList": 2,
      "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false,
      "toolkit.telemetry.enabled": false,
    },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const open = (url) => page.goto(url, { timeout: PATIENCE });
  await useThePage({ open, run: (script, ...parameters) => page.evaluate(script, ...parameters), downloads });
});

test("WebKit", async (t) => {
  // The driver cannot choose a port, so it gets one that was free a moment ago.
  const { origin, close } = await serve({});
  close();
  const downloads = folderWith();
  const env = { ...process.env, HOME: downloads };
  const driver = spawn(installed("WebKitWebDriver"), [`--port=${new URL(origin).port}`], { env, stdio: "ignore" });
  const send = async (method, route, body) => {
    const response = await fetch(origin + route, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    assert.ok(response.ok, JSON.stringify(value));
    return value;
  };
  let session;
  t.after(async () => {
    if (session) await send("DELETE", session).catch(() => {});
    driver.kill();
  });
  await until("the driver", () => send("GET", "/status").catch(() => false));
  session = `/session/${(await send("POST", "/session", { capabilities: {} })).sessionId}`;
  await useThePage({
    open: (url) => send("POST", `${session}/url`, { url }),
    run: (script, ...args) =>
      send("POST", `${session}/execute/sync`, { script: `return (${script})(...arguments)`, args }),
    downloads,
  });
});
