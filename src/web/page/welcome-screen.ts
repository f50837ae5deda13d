import { unpack } from "../package/packing.js";
import type { Shelf } from "./converter.js";
import { button, h } from "./dom.js";
import { pick } from "./picking.js";
import type { Screen } from "./session.js";

/** Each sample is a folder in the page's `samples`. Opening starts at its `first` file. */
const SAMPLES = [
  { folder: "part", title: "A part", text: "A textured chip in VRML 1.0" },
  { folder: "world", title: "A world", text: "Walk in, and follow a link", first: "world/island.wrl" },
  { folder: "level", title: "A Halo level", text: "See its errors, and repair it" },
];

export function welcomeScreen(open: (files: Shelf | Promise<Shelf>, first?: string) => void): Screen {
  const samples = SAMPLES.map(({ folder, title, text, first }) =>
    button([h("strong", {}, title), h("span", {}, text)], () => open(sample(folder), first), "sample"),
  );
  const element = h(
    "div",
    { className: "welcome" },
    h("h1", {}, "See and convert any VRML file"),
    h(
      "p",
      { className: "lead" },
      "VRML 1.0, VRML 2.0, Open Inventor and Halo's error files, to glTF, OBJ, STL and 3MF.",
    ),
    h(
      "div",
      { className: "target" },
      h("p", { className: "invite" }, "Drop files, a folder or a zip here"),
      h(
        "div",
        { className: "row" },
        button("Choose files…", async () => open(await pick("files")), "primary"),
        button("Choose a folder…", async () => open(await pick("folder"))),
      ),
      h("p", { className: "promise" }, "Your files never leave this computer. This page cannot use the network."),
    ),
    h("h2", {}, "Or try a sample"),
    h("div", { className: "samples" }, samples),
    h("footer", {}, `wrlconv ${document.documentElement.dataset.version} · `, button("Licences", showLicences, "link")),
  );
  return { element, title: "", enter() {} };
}

async function packedText(id: string): Promise<string> {
  return new TextDecoder().decode(await unpack(document.getElementById(id)?.textContent ?? ""));
}

async function sample(folder: string): Promise<Shelf> {
  const texts: Record<string, string> = JSON.parse(await packedText("samples"));
  const own = Object.entries(texts).filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(own.map(([path, text]) => [path, new Blob([text])]));
}

function showLicences(): void {
  const text = [...document.querySelectorAll("template.notices")].map((part) => (part as HTMLTemplateElement).content);
  const dialog = h("dialog", { ariaLabel: "Licences", onclose: () => dialog.remove() });
  dialog.append(
    button("Close", () => dialog.close()),
    h(
      "pre",
      {},
      text.map((part) => part.textContent),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
