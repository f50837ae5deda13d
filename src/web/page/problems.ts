import type { Problem } from "../package/report.js";
import type { Display } from "./display.js";
import { button, type Child, fill, h, longList, sentence } from "./dom.js";
import type { Level } from "./exhibit.js";

/** A Halo level's verdict. */
export function verdict(level: Level, problems: Problem[]): HTMLElement {
  const stops = problems.some((problem) => problem.stops_compile);
  return h("p", { className: `verdict ${stops ? "stops" : "passes"}` }, sentence(level.verdict));
}

/** A Halo level's problems by cause. Choosing one, here or in the picture, flies to it. */
export function problemList(level: Level, problems: Problem[], display: Display): Child {
  const buttons = new Map<number, HTMLButtonElement>();
  const about = h("div", { className: "about" });
  const choose = (place: number) => {
    const problem = problems[place];
    const details = level.details[place];
    if (!problem || !details) return;
    const position = `At ${problem.center.map((value) => value.toFixed(1)).join(" ")}, size ${problem.size.toFixed(2)}`;
    const lines = [position, details.note, problem.advice];
    fill(
      about,
      lines.map((line) => line && h("p", {}, sentence(line))),
    );
    for (const [other, element] of buttons) element.ariaCurrent = String(other === place);
    const chosen = buttons.get(place);
    chosen?.after(about);
    chosen?.closest("details")?.setAttribute("open", "");
    display.lookAt(details.sight);
  };
  display.onObject = (name) => {
    choose(problems.findIndex((problem) => problem.name === name));
    about.scrollIntoView({ block: "nearest" });
  };

  const row = (place: number) => {
    const element = button(problems[place]?.name, () => choose(place), "problem");
    buttons.set(place, element);
    return element;
  };
  const cause = ({ label, problems: places }: Level["causes"][number]) => {
    const first = problems[places[0] ?? 0] as Problem;
    const weight = first.stops_compile ? "stops" : first.severity;
    const words = { Cause: first.cause, Fix: first.fix, Tool: first.tool_says };
    return h(
      "details",
      { className: "cause", open: first === problems[0] },
      h(
        "summary",
        {},
        h("span", { className: "label" }, label),
        h("span", { className: `badge ${weight}` }, first.stops_compile ? "stops the compile" : weight),
        h("span", { className: "count" }, places.length.toLocaleString("en")),
      ),
      h(
        "dl",
        {},
        Object.entries(words).map(([name, text]) => text && [h("dt", {}, name), h("dd", {}, text)]),
      ),
      longList(places, row, "problems", 10),
    );
  };
  return problems.length > 0 && h("section", {}, h("h2", {}, "Problems"), longList(level.causes, cause, "plain"));
}
