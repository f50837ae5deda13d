// Times the three.js loader against three.js's own, and the page: npm run --prefix src/web bench -- [--only PART]

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { launchChromium, Tab } from "../web/browser.mjs";
import { bundled, filesIn, folderWith, MODELS, serve } from "../web/support.mjs";

const RUNS = 5;
const FOLDER_MODELS = 1000;
const SMALL_MODEL = "field/tae_acc_vrml/arena.wrl";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** From bytes to a scene. Both loaders have read a cube first, so neither pays for starting. */
async function loaders(browser) {
  const folder = path.join(MODELS, "field/large");
  const names = fs.readdirSync(folder);
  const server = await serve({
    ...Object.fromEntries(names.map((name) => [`/${name}`, fs.readFileSync(path.join(folder, name))])),
    "/index.html": '<script type="module" src="main.js"></script>',
    "/main.js": bundled(`
      import { VRMLLoader as Theirs } from "three/addons/loaders/VRMLLoader.js";
      import { VRMLLoader as Ours } from "wrlconv/three";
      window.loaders = {
        wrlconv: (bytes) => new Ours().parseAsync(bytes),
        VRMLLoader: (bytes) => new Theirs().parse(new TextDecoder().decode(bytes), ""),
      };`),
  });
  const time = async (loader, name, runs) => {
    await window.loaders[loader](new TextEncoder().encode("#VRML V2.0 utf8\nShape { geometry Box { } }"));
    const bytes = await (await fetch(name)).arrayBuffer();
    const times = [];
    while (times.length < runs) {
      const start = performance.now();
      await window.loaders[loader](bytes);
      times.push(performance.now() - start);
    }
    return times;
  };
  const rows = {};
  for (const name of names) {
    const row = { MB: Number((fs.statSync(path.join(folder, name)).size / 1e6).toFixed(1)) };
    for (const loader of ["wrlconv", "VRMLLoader"]) {
      const page = await browser.newPage();
      await page.goto(`${server.origin}/index.html`, { timeout: 0 });
      const times = await page.evaluate(time, loader, name, RUNS).catch(() => [Number.NaN]);
      row[`${loader}, first ms`] = Math.round(times[0]);
      row[`${loader}, median ms`] = Math.round(median(times));
      await page.close();
    }
    rows[name] = { ...row, ratio: Number((row["VRMLLoader, median ms"] / row["wrlconv, median ms"]).toFixed(1)) };
  }
  server.close();
  console.table(rows);
}

/** From opening the file until the converter has answered. */
async function start(browser) {
  const times = [];
  while (times.length < RUNS) {
    const tab = await Tab.open(browser);
    times.push(await tab.page.evaluate(() => performance.getEntriesByName("ready")[0].startTime));
    await tab.close();
  }
  console.log(`The page is ready after ${Math.round(median(times))} ms.`);
}

/** The milliseconds from a drop on a new page until the file is converted, and until its first picture is drawn. */
async function timeDrop(browser, file) {
  const tab = await Tab.open(browser);
  await tab.page.evaluate(() => addEventListener("drop", () => performance.mark("dropped"), { capture: true }));
  const timing = tab.page.evaluate(async () => {
    while (!document.querySelector("canvas, .error, [data-state=failed]")) await new Promise(requestAnimationFrame);
    // The viewer draws in this frame, and reading a pixel waits until that is done.
    await new Promise((resolve) => setTimeout(resolve));
    const gl = document.querySelector("canvas").getContext("webgl2");
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    const since = (end) => performance.measure("", "dropped", end).duration;
    return { converted: since("converted"), shown: since() };
  });
  const [times] = await Promise.all([timing, tab.drop(file)]);
  await tab.close();
  return times;
}

/** A small real model, and generated ones at two sizes. The sizes take turns, so a busy moment slows them alike. */
async function growth(browser) {
  const generated = (workload, scale) => {
    const file = path.join(folderWith(), `${workload}.wrl`);
    const write = `import random, sys, workloads; random.seed(1); open(sys.argv[1], 'w').writelines(workloads.${workload}(${scale}))`;
    execFileSync("python3", ["-c", write, file], { cwd: import.meta.dirname });
    return file;
  };
  const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
  const measure = async (...files) => {
    const runs = files.map(() => []);
    while (runs[0].length < RUNS) {
      for (const [at, file] of files.entries()) runs[at].push(await timeDrop(browser, file));
    }
    const cells = ["converted", "shown"].flatMap((moment) => {
      const times = runs.map((own) => median(own.map((run) => run[moment])));
      return [times.map(Math.round).join(", "), times.length > 1 ? (times[1] / times[0]).toFixed(1) : ""];
    });
    row(path.basename(files[0]), files.map((file) => (fs.statSync(file).size / 1e6).toFixed(2)).join(", "), ...cells);
  };
  row("Input", "MB", "Converted ms", "Time grows", "Shown ms", "Time grows");
  console.log(`${"|---".repeat(6)}|`);
  await measure(path.join(MODELS, SMALL_MODEL));
  for (const name of ["scan_v2", "cad_faces", "halo"]) await measure(generated(name, 0.1), generated(name, 1));
}

/** How long a click would have to wait while a folder's pictures are made. The corpus is repeated to fill it. */
async function folder(browser) {
  const corpus = path.join(MODELS, "corpus");
  const models = filesIn(corpus).filter((name) => /\.wrl(\.gz)?$/i.test(name));
  const others = filesIn(corpus).filter((name) => !/\.(wr[lz]|vrml|iv)(\.gz)?$/i.test(name));
  const copy = (number, name) => [`${number}/${name}`, fs.readFileSync(path.join(corpus, name))];
  const copies = Array.from({ length: FOLDER_MODELS }, (_, at) =>
    copy(Math.floor(at / models.length), models[at % models.length]),
  );
  const files = [...copies, ...others.flatMap((name) => [copy(0, name), copy(1, name)])];
  const tab = await Tab.open(browser);
  await tab.drop(folderWith(Object.fromEntries(files)));
  await tab.page.waitForSelector(".tally");
  const { delays, seconds } = await tab.page.evaluate(async () => {
    const PAUSE = 20;
    const delays = [];
    const first = performance.now();
    while (document.querySelector(".tally").textContent.includes("waiting")) {
      const before = performance.now();
      await new Promise((resolve) => setTimeout(resolve, PAUSE));
      delays.push(Math.round(performance.now() - before - PAUSE));
    }
    return { delays: delays.sort((a, b) => a - b), seconds: Math.round((performance.now() - first) / 1000) };
  });
  const share = (part) => delays[Math.floor(part * (delays.length - 1))];
  console.log(`${await tab.text(".tally")}, in ${seconds} s.`);
  console.log(
    `A timer was late by ${share(0.5)} ms as a rule, ${share(0.99)} ms once in 100, and ${share(1)} ms at worst.`,
  );
  await tab.close();
}

const { values } = parseArgs({ options: { only: { type: "string" } } });
const browser = await launchChromium();
try {
  for (const part of [loaders, start, growth, folder]) {
    if (part.name === (values.only ?? part.name)) await part(browser);
  }
} finally {
  await browser.close();
}
