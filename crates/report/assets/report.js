// Opens figures and quotes. Everything from the data is set as text, never as markup.
"use strict";

const { entries, sources } = JSON.parse(document.getElementById("evidence").textContent);
const dialog = document.getElementById("inspector");
const ROWS_AT_FIRST = 12;

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

function isolated(text) {
  const node = element("bdi", "", text);
  if (/\p{Script=Hiragana}|\p{Script=Katakana}/u.test(text)) node.lang = "ja";
  return node;
}

function say(message, values) {
  return dialog.dataset[message].replace(/\{(\w+)\}/g, (_, name) => values[name].toLocaleString("en"));
}

/** The entry and everything that it is computed from, each once. */
function steps(entry, found = new Set()) {
  if (!found.has(entry)) {
    found.add(entry);
    for (const input of entry.inputs ?? []) steps(entries[input], found);
  }
  return [...found];
}

function readable(name) {
  return name.replaceAll("_", " ");
}

function rowsOf({ source, cells }) {
  const { columns, rows } = sources[source];
  const sample = cells.sample.map((row) => rows[row]).filter(Boolean);
  const known = columns
    .map((column, at) => ({ ...column, values: sample.map((row) => row[at]) }))
    .filter(({ values }) => values.some(Boolean));
  const isRead = ({ name }) => name === cells.column;
  const labels = known.filter(({ name, number }) => !number && !cells.filtered.includes(name));
  const lead = labels.find(({ name }) => name === "search_term") ?? labels.find(({ name }) => name === "keyword") ?? labels[0];
  // What is true of every row is said once, but a sample does not show what is. One row reads best as a list.
  const isKnownOfAll = ({ name }) => sample.length === cells.count || cells.filtered.includes(name);
  const isSame = (column) => !column.number && column !== lead && isKnownOfAll(column) && new Set(column.values).size === 1;
  const listed = known.filter((column) => cells.count === 1 || isSame(column));
  const list = listed.map((column) =>
    element("div", isRead(column) ? "read" : "", element("dt", "", readable(column.label)), element("dd", "", isolated(column.values[0]))),
  );
  const shown = known.filter((column) => !listed.includes(column));
  const rank = (column) => (column === lead ? 0 : isRead(column) ? 1 : column.number ? 2 : 3);
  shown.sort((one, other) => rank(one) - rank(other));
  const classOf = (column) => [column.number && "number", isRead(column) && "read"].filter(Boolean).join(" ");
  const head = element("tr", "", ...shown.map((column) => element("th", classOf(column), readable(column.label))));
  const body = sample.map((_, row) => element("tr", "", ...shown.map((column) => element("td", classOf(column), isolated(column.values[row] || "–")))));
  const table = element("div", "scroll", element("table", "rows", element("thead", "", head), element("tbody", "", ...body)));
  table.tabIndex = 0;
  const extent = sample.length < cells.count ? "some" : cells.count === 1 ? "one" : "every";
  return [
    element("h3", "", say(extent, { shown: sample.length, count: cells.count })),
    list.length > 0 && element("dl", cells.count === 1 ? "record" : "common", ...list),
    shown.length > 0 && table,
  ];
}

function quoteOf({ quote: [before, quote, after] }) {
  const passage = element("blockquote", "", before && `…${before}`, element("mark", "", quote), after && `${after}…`);
  passage.dir = "auto";
  return [passage];
}

function evidenceOf(entry) {
  const source = sources[entry.source];
  if (!source) return [];
  const name = element(source.url ? "a" : "b", "", isolated(source.name));
  if (source.url) Object.assign(name, { href: source.url, target: "_blank", rel: "noreferrer" });
  const origin = element("p", "origin", element("code", "", entry.source), " ", name, ` · ${source.facts}`);
  return [...(entry.cells ? rowsOf(entry) : quoteOf(entry)), origin].filter(Boolean);
}

/** A formula, with a button for each figure in it that has rows or a quote. */
function workingsOf(entry, evidence) {
  const all = steps(entry).filter((step) => step.words);
  const lines = all.map((step) => {
    const opens = step.source && all.length > 1;
    const line = element(
      opens ? "button" : "div",
      "step",
      element("span", "name", step.name),
      element("span", step.inputs ? "words formula" : "words", step.words),
      element("span", step.proposed ? "shown proposed" : "shown", step.shown),
    );
    if (opens) {
      line.addEventListener("click", () => {
        for (const other of lines.filter((other) => other.matches("button"))) other.ariaPressed = other === line;
        evidence.replaceChildren(...evidenceOf(step));
      });
    }
    return line;
  });
  const first = lines.find((line) => line.matches("button"));
  if (first) first.click();
  else evidence.replaceChildren(...evidenceOf(entry));
  return lines.length > 0 && element("div", "steps", ...lines);
}

/** What the report says the figure is: its tile, its row and column, or its sentence. */
function contextOf(button) {
  const cell = button.closest("td[data-label]");
  if (cell) return `${cell.parentElement.cells[0].textContent} · ${cell.dataset.label}`;
  return (button.closest(".value")?.previousElementSibling ?? button.parentElement).textContent;
}

function inspect(button) {
  const entry = entries[button.dataset.entry];
  const title = document.getElementById("inspector-title");
  title.replaceChildren(entry.shown ? button.textContent : dialog.dataset.quote);
  if (entry.proposed) title.append(" ", element("span", "mark proposal", dialog.dataset.proposed));
  const evidence = element("div", "evidence");
  const exact = entry.exact && element("p", "exact", say("exact", { value: entry.exact }));
  const parts = [entry.shown && element("p", "context", contextOf(button)), workingsOf(entry, evidence), exact, evidence];
  document.getElementById("inspector-body").replaceChildren(...parts.filter(Boolean));
  dialog.showModal();
}

function fold(table) {
  const rows = [...table.tBodies[0].rows];
  if (rows.length <= ROWS_AT_FIRST + 3) return;
  const more = element("button", "more", say("all", { count: rows.length }));
  for (const row of rows.slice(ROWS_AT_FIRST)) row.classList.add("folded");
  more.addEventListener("click", () => {
    for (const row of rows) row.classList.remove("folded");
    rows[ROWS_AT_FIRST].querySelector("button")?.focus();
    more.remove();
  });
  table.parentElement.after(more);
}

document.addEventListener("click", ({ target }) => {
  const point = target.closest(".point");
  const row = point?.closest(".block").querySelector("tbody").rows[point.dataset.row - 1];
  const button = row?.querySelector("[data-entry]") ?? target.closest("[data-entry]");
  if (button) inspect(button);
  else if (target === dialog || target.closest(".close")) dialog.close();
});

document.querySelectorAll("table.data").forEach(fold);
