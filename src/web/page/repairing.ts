import type { RepairReport } from "../package/report.js";
import { button, counted, fill, h, longList, section } from "./dom.js";
import { fileName } from "./exhibit.js";
import type { Session } from "./session.js";

/** Repairs a JMS, and saves it together with the list of changes. */
export function repairForm(session: Session, source: string, encoding: string | undefined): HTMLElement {
  const large = h("input", { type: "checkbox", name: "large" });
  const result = h("div", { className: "repaired" });
  const name = fileName(source);
  const repair = async () => {
    const options = { large: large.checked, encoding };
    const { files, report } = await session.activity.converter.run(session.shelf, "repair", source, options);
    const lines = changeLines(report);
    fill(result, h("p", {}, outcome(report)), lines.length > 0 && longList(lines, (line) => line, "changes", 5));
    if (lines.length === 0) return "Nothing was changed, so nothing was saved.";
    const left = report.problems.map((problem) => `${problem.name} at ${place(problem.center)}`);
    const list = [outcome(report), "", "Changes:", ...lines, "", left.length > 0 ? "Left:" : "", ...left, ""];
    files.set("changes.txt", new TextEncoder().encode(list.join("\r\n")));
    return `Saved ${await session.save(files, `${name.replace(/\.[^.]*$/, "")}-repaired`)}.`;
  };
  return section(
    "Repair",
    h(
      "div",
      { className: "row" },
      h("label", { className: "check" }, large, "Also fill wide holes and recut faces"),
      button("Repair", () => session.activity.run(`Repairing ${name}…`, repair), "primary"),
    ),
    result,
  );
}

function outcome({ changes, problems, stoppers_before, large_changes_left }: RepairReport): string {
  const stoppers = problems.filter((problem) => problem.stops_compile).length;
  const more = large_changes_left > 0 ? ` Ticking the box allows ${counted(large_changes_left, "more change")}.` : "";
  return `${counted(changes.length, "change")}. Problems that stop the compile: ${stoppers_before} before, ${stoppers} now.${more}`;
}

function changeLines({ changes }: RepairReport): string[] {
  return changes.map(({ text, center, materials }) => `${text} At ${place(center)}; ${materials.join(", ")}.`);
}

function place(center: number[]): string {
  return center.map((value) => value.toFixed(1)).join(" ");
}
