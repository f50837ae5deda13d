import { pack, unpack } from "../package/packing.js";
import { Activity } from "./activity.js";
import { Display } from "./display.js";
import { fill, h } from "./dom.js";
import { type Description, type Exhibit, fileName, type Link } from "./exhibit.js";
import { facts, links, notes } from "./panels.js";
import { problemList, verdict } from "./problems.js";

/**
 * This page without its converter, and with one exhibit. The exhibit is in base64, so none of its text is ever parsed
 * as HTML. The folders that the file came from are nobody else's business, and are left out.
 */
export async function savedPage({ glb = new Uint8Array(), ...description }: Exhibit): Promise<string> {
  const input = fileName(description.report.input);
  const told: Description = {
    ...description,
    report: { ...description.report, input, output: null, references: null, warnings: [] },
    excerpts: { error: "", warnings: [] },
    links: description.links.map((link) => ({ ...link, path: link.path === description.report.input ? input : null })),
    level: description.level && { ...description.level, source: null },
  };
  const data = async (id: string, bytes: Uint8Array<ArrayBuffer>) =>
    h("script", { id, type: "text/plain" }, await pack(bytes)).outerHTML;
  const kept = (where: Element) => [...where.querySelectorAll("[data-saved]")].map((element) => element.outerHTML);
  return [
    '<!doctype html><html lang="en"><head>',
    ...kept(document.head),
    h("title", {}, input).outerHTML,
    "</head><body>",
    await data("description", new TextEncoder().encode(JSON.stringify(told))),
    await data("glb", glb),
    ...kept(document.body),
    "</body></html>",
  ].join("\n");
}

export function isSavedPage(): boolean {
  return document.getElementById("glb") !== null;
}

export async function showSavedPage(main: HTMLElement): Promise<void> {
  const data = (id: string) => unpack(document.getElementById(id)?.textContent ?? "");
  const description: Description = JSON.parse(new TextDecoder().decode(await data("description")));
  const exhibit = { ...description, glb: new Uint8Array(await data("glb")) };
  const { level, report } = exhibit;
  const problems = report.problems ?? [];

  const display = new Display({ canSave: false });
  const activity = new Activity();
  const canFollow = (link: Link) => link.path !== null;
  display.onLink = (link) =>
    canFollow(link) ? display.goTo(link.viewpoint) : activity.say(`This links to ${link.url}`);
  const panel = h(
    "aside",
    {},
    h("h1", {}, report.input),
    level ? [verdict(level, problems), notes(exhibit), problemList(level, problems, display)] : facts(exhibit),
    links(exhibit, canFollow, display.onLink),
    h("p", { className: "made-with" }, "Saved by wrlconv. This page uses no network."),
  );
  fill(main, h("div", { className: "model" }, display, panel), activity.element);
  await display.show(exhibit);
}
