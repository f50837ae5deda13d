// Drives the page as a person would, in a browser that puppeteer controls.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { folderWith, PAGE, tool } from "./support.mjs";

/** Long enough for a slow machine that draws without a graphics card. */
export const PATIENCE = 120_000;

export function installed(name) {
  const found = process.env.PATH.split(path.delimiter)
    .map((at) => path.join(at, name))
    .find(fs.existsSync);
  assert.ok(found, `${name} is not on PATH`);
  return found;
}

export function launchChromium(...switches) {
  const args = `--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync
    --use-angle=swiftshader --enable-unsafe-swiftshader`.split(/\s+/);
  args.push(...switches);
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  const options = { executablePath: installed("chromium"), args, pipe: true, protocolTimeout: 10 * PATIENCE };
  return tool("puppeteer-core").launch({ ...options, timeout: PATIENCE });
}

/** Asks until the answer is truthy. */
export async function until(what, ask) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    const answer = await ask();
    if (answer) return answer;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(50);
  }
}

/** Runs in the page: the colour at a place in the picture, given in shares from the top left. */
export function colorInPage(x, y) {
  const { viewer } = document.querySelector("wrlconv-display");
  viewer.draw();
  const context = document.createElement("canvas").getContext("2d");
  context.drawImage(viewer.canvas, x * viewer.canvas.width, y * viewer.canvas.height, 1, 1, 0, 0, 1, 1);
  return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

export function assertColor(actual, expected, tolerance = 12) {
  const isNear = expected.every((value, channel) => Math.abs(value - actual[channel]) <= tolerance);
  assert.ok(isNear, `the colour is ${actual}, and not ${expected}`);
}

/** A tab of Chromium with the page, opened from its file. */
export class Tab {
  /** Errors in the page's scripts, breaches of its policy, and requests to the network. */
  complaints = [];

  static async open(browser, file = PAGE, viewport = { width: 900, height: 600 }) {
    const tab = new Tab();
    tab.downloads = folderWith();
    tab.context = await browser.createBrowserContext({
      downloadBehavior: { policy: "allow", downloadPath: tab.downloads },
    });
    tab.page = await tab.context.newPage();
    tab.page.setDefaultTimeout(PATIENCE);
    tab.page.on("pageerror", (error) => tab.complaints.push(error.message));
    tab.page.on("console", (message) => message.type() === "error" && tab.complaints.push(message.text()));
    tab.page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || tab.complaints.push(request.url()));
    await tab.page.setViewport(viewport);
    await tab.page.goto(pathToFileURL(file).href);
    await tab.page.waitForSelector(file === PAGE ? "main[data-ready]" : "canvas, .placeholder");
    return tab;
  }

  async close() {
    await this.context.close();
    assert.deepEqual(this.complaints, []);
  }

  /** Drops files or folders from the disk on the page. */
  async drop(...files) {
    const session = await this.page.createCDPSession();
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 200, y: 200, data });
    }
  }

  /** Presses a button that asks for files, and picks these. */
  async choose(label, ...files) {
    const [chooser] = await Promise.all([this.page.waitForFileChooser(), this.press(label)]);
    await chooser.accept(files);
  }

  /** Clicks the button or summary that has this text, or this first line. */
  async press(label) {
    const find = (label) =>
      [...document.querySelectorAll("button, summary")].find(
        (element) => element.checkVisibility() && [element, ...element.children].some((at) => at.textContent === label),
      );
    await (await this.page.waitForFunction(find, { polling: 50 }, label)).click();
  }

  /** Waits for the page to have this text, and to have finished what it was doing. */
  async shows(text) {
    const isShown = (text) =>
      document.querySelector("main").textContent.includes(text) && !document.querySelector("[data-state=busy]");
    await this.page.waitForFunction(isShown, { polling: 50 }, text).catch(async () => {
      assert.fail(`the page does not show "${text}", but:\n${await this.text("main")}\n${this.complaints}`);
    });
  }

  text(selector) {
    return this.page.$eval(selector, (element) => element.textContent);
  }

  color(x = 0.5, y = 0.5) {
    return this.page.evaluate(colorInPage, x, y);
  }

  /** The result of a function of the page's viewer. */
  async viewer(ask, ...parameters) {
    const viewer = await this.page.evaluateHandle(() => document.querySelector("wrlconv-display").viewer);
    return viewer.evaluate(ask, ...parameters);
  }

  /** Presses a button, and gives the path of the file that it saves under this name. */
  async save(label, name) {
    const file = path.join(this.downloads, name);
    fs.rmSync(file, { force: true });
    await this.press(label);
    await until(name, () => fs.existsSync(file) && fs.statSync(file).size > 0);
    return file;
  }
}
