export type Child = Node | string | false | null | undefined | Child[];

/** An element. Strings among the children become text, so nothing that a model says can become markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  const flat = (child: Child): (Node | string)[] => (Array.isArray(child) ? child.flatMap(flat) : child ? [child] : []);
  element.replaceChildren(...flat(children));
}

export function button(label: Child, onclick: () => unknown, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function select(
  choices: [value: string, label: string][],
  onchange: (value: string) => void,
): HTMLSelectElement {
  const options = choices.map(([value, label]) => h("option", { value }, label));
  const element = h("select", { onchange: () => onchange(element.value) }, options);
  return element;
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", {}, h("h2", {}, title), children);
}

/** A list that is built a part at a time, since it may have many thousands of items. */
export function longList<Item>(items: Item[], row: (item: Item) => Child, className: string, part = 30): HTMLElement {
  const list = h("ul", { className });
  const more = button("", () => extend()?.querySelector("button")?.focus(), "more");
  const extend = () => {
    const rows = items.slice(list.children.length, list.children.length + part).map((item) => h("li", {}, row(item)));
    list.append(...rows);
    const left = items.length - list.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = left === 0;
    return rows[0];
  };
  extend();
  return h("div", {}, list, more);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** The library's messages are phrases, and a page shows sentences. */
export function sentence(phrase: string): string {
  return phrase.charAt(0).toUpperCase() + phrase.slice(1) + (/[.!?]$/.test(phrase) ? "" : ".");
}
