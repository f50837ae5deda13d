import type { Message } from "../package/report.js";
import { button, type Child, counted, h, longList, section, sentence } from "./dom.js";
import { drawsNothing, type Exhibit, fileName, type Link } from "./exhibit.js";

/** The cures that this page offers, by the library's hints. */
const CURES: Record<string, string> = {
  encoding: "Choose the file's text encoding under Options.",
  source: "Add the level's JMS file.",
};

export function facts({ report, size, is_in_metres }: Exhibit): Child {
  const { counts, version } = report;
  if (!counts) return undefined;
  const length = (value: number) => value.toLocaleString("en", { maximumSignificantDigits: 4 });
  const some = (count: number, noun: string) => (count > 0 ? [counted(count, noun)] : []);
  const rows = {
    Size: size ? `${size.map(length).join(" × ")}${is_in_metres ? " m" : ""}` : "",
    Shapes: drawsNothing(report)
      ? "None: this file draws nothing"
      : [...some(counts.triangles, "triangle"), ...some(counts.lines, "line"), ...some(counts.points, "point")].join(
          ", ",
        ),
    Looks: [...some(counts.materials, "material"), ...some(counts.textures, "texture")].join(", "),
    Format: version ? `VRML ${version}` : "",
  };
  const pairs = Object.entries(rows).map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)]);
  return section("Model", h("dl", {}, pairs));
}

export function failure({ report, excerpts }: Exhibit): Child {
  return (
    report.error && section("Error", h("div", { className: "message error" }, message(report.error, excerpts.error)))
  );
}

export function warnings({ report, excerpts }: Exhibit): Child {
  const rows = report.warnings.map((warning, index) => {
    const times = warning.count > 1 ? ` (${counted(warning.count, "time")})` : "";
    const text = { ...warning, message: warning.message + times };
    return h("div", { className: "message warning" }, message(text, excerpts.warnings[index]));
  });
  return (
    rows.length > 0 &&
    section(
      counted(rows.length, "warning"),
      longList(rows, (row) => row, "plain", 10),
    )
  );
}

export function notes({ report }: Exhibit): Child {
  return report.notes.map((note) => h("p", { className: "message note" }, sentence(note)));
}

/** A link that `follow` can take is a button, and any other is only text. */
export function links({ links }: Exhibit, canFollow: (link: Link) => boolean, follow: (link: Link) => void): Child {
  const row = (link: Link) =>
    canFollow(link)
      ? button(link.description || link.url, () => follow(link), "link")
      : [link.description && `${link.description} `, h("code", {}, link.url)];
  return links.length > 0 && section("Links", longList(links, row, "plain", 8));
}

function message({ message, hint, file, line }: Message, excerpt: string | undefined): Child {
  return [
    h("p", {}, withCode(sentence(message)), " ", CURES[hint ?? ""]),
    line !== undefined && h("p", { className: "place" }, file && `${fileName(file)}, `, `line ${line}`),
    excerpt && marked(excerpt),
  ];
}

/** The library sets what it quotes from a file in backticks. */
function withCode(text: string): Child {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 === 1 ? h("code", {}, part) : part));
}

/** The library's excerpt is a line over a caret. Here the line wraps, so the word at the caret is marked instead. */
function marked(excerpt: string): HTMLElement {
  const [line = "", caret = ""] = excerpt.split("\n");
  const characters = [...line];
  const before = characters.slice(0, caret.length - 1).join("");
  const [, word, after] = line.slice(before.length).match(/^(\S*)(.*)$/s) ?? [];
  return h("pre", {}, before.trimStart(), h("mark", {}, word), after);
}
