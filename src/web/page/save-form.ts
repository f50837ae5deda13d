import type { ConvertOptions, Format, ReadOptions } from "../package/options.js";
import { button, type Child, h, select } from "./dom.js";
import type { Choices } from "./tasks.js";

/** The library lists the formats and the units. These are only the words for them. */
const LABELS: Record<string, string> = {
  glb: "GLB: Blender, games, the web",
  gltf: "glTF, with separate files",
  obj: "OBJ: most 3D programs",
  stl: "STL: 3D printing",
  "3mf": "3MF: 3D printing in colour",
  vrml2: "VRML 2.0",
  mm: "Millimetres",
  cm: "Centimetres",
  m: "Metres",
  in: "Inches",
  kicad: "KiCad (0.1 inch)",
};

const ENCODINGS: [string, string][] = [
  ["", "UTF-8"],
  ["windows-1252", "Western European"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["shift_jis", "Japanese (Shift JIS)"],
  ["euc-jp", "Japanese (EUC)"],
  ["gbk", "Chinese, simplified"],
  ["big5", "Chinese, traditional"],
  ["euc-kr", "Korean"],
];

export type Settings = Pick<ConvertOptions, "units" | "up" | "encoding"> & { to: Format };

/** The choice of a format, and the options that change how a file is read. It edits `settings` in place. */
export function saveForm(
  choices: Choices,
  settings: Settings,
  actions: { label: string; save(): void; reread(): void; others?: Child },
): HTMLElement {
  const labelled = (names: string[]) => names.map((name): [string, string] => [name, LABELS[name] ?? name]);
  const option = (label: string, key: keyof Settings & keyof ReadOptions, values: [string, string][]) => {
    const list = select(values, (value) => {
      Object.assign(settings, { [key]: value || undefined });
      actions.reread();
    });
    return h("label", { className: key }, label, Object.assign(list, { name: key, value: settings[key] ?? "" }));
  };
  const formats = select(labelled(choices.formats), (to) => Object.assign(settings, { to }));
  return h(
    "div",
    { className: "save" },
    h(
      "div",
      { className: "row" },
      Object.assign(formats, { name: "to", ariaLabel: "Format", value: settings.to }),
      button(actions.label, actions.save, "primary"),
    ),
    actions.others,
    h(
      "details",
      { className: "options" },
      h("summary", {}, "Options"),
      option("The file's unit", "units", [["", "Unchanged"], ...labelled(choices.units)]),
      option("The file's up axis", "up", [
        ["", "As usual"],
        ["y", "Y"],
        ["z", "Z"],
      ]),
      option("Text encoding", "encoding", ENCODINGS),
    ),
  );
}
