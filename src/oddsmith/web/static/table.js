// A sortable table, whose rows are drawn only as they are scrolled to.

import { button, fill, h, prose } from "./dom.js";

const CELLS_AT_ONCE = 600;
const ROWS_IN_SIGHT = 24;
const LONG_TEXT = 40;
const ORDERS = ["none", "ascending", "descending"];
const collator = new Intl.Collator("en", { numeric: true });

/** Compares two rows by one column; blanks go last whichever way it is sorted. */
function by({ cells, sizes }, direction) {
  return (a, b) =>
    sizes[a] !== null && sizes[b] !== null
      ? direction * (sizes[a] - sizes[b])
      : !cells[a] - !cells[b] || direction * collator.compare(cells[a], cells[b]);
}

/** One of a report's tables, which comes column by column. */
export function table({ title, note, across, columns, totalled }) {
  const unsorted = [...columns[0].cells.keys()];
  const body = h("tbody");
  const long = unsorted.length > ROWS_IN_SIGHT;
  let rows = unsorted;

  function cell({ cells, levels, numeric }, index, row) {
    const element = index ? h("td", {}, cells[row]) : h("th", { scope: "row" }, cells[row]);
    element.classList.toggle("words", !numeric);
    element.classList.toggle("long", cells[row].length > LONG_TEXT);
    if (!levels) return element;
    const level = `--level: ${levels[row] ?? 0}`;
    if (!across) return [element, h("td", { class: "bar", style: level })];
    element.classList.add("shaded");
    element.style = level;
    return element;
  }

  function drawMore() {
    const drawn = body.rows.length;
    const next = rows.slice(drawn, drawn + Math.max(ROWS_IN_SIGHT, CELLS_AT_ONCE / columns.length));
    body.append(...next.map((row) => h("tr", {}, columns.map((column, index) => cell(column, index, row)))));
  }

  function sort(index) {
    const order = ORDERS[(ORDERS.indexOf(headings[index].ariaSort) + 1) % ORDERS.length];
    headings.forEach((heading, other) => (heading.ariaSort = other === index ? order : "none"));
    rows = [...unsorted];
    const total = totalled ? rows.splice(-1) : [];
    if (order !== "none") rows.sort(by(columns[index], order === "ascending" ? 1 : -1));
    rows.push(...total);
    fill(body);
    drawMore();
    scroller.scrollTop = 0;
  }

  const headings = columns.map(({ heading, numeric }, index) =>
    h("th", { scope: "col", class: !numeric && "words", "aria-sort": "none" }, button(heading, () => sort(index))),
  );
  const withBar = (heading, index) => [heading, !across && columns[index].levels && h("td", { class: "bar" })];
  const spanning = across && h("tr", { class: "across" }, h("td"), h("th", { colspan: columns.length - 1 }, h("span", {}, `${across} →`)));
  const scroller = h(
    "div",
    { class: long ? "scroller tall" : "scroller", tabindex: 0, role: "region", "aria-label": title },
    h("table", { class: across && "grid" }, h("thead", {}, spanning, h("tr", {}, headings.map(withBar))), body),
  );
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollHeight - scroller.scrollTop < 2 * scroller.clientHeight) drawMore();
  });
  drawMore();
  const element = h(
    "section",
    { class: "card table" },
    h("h3", {}, title, long && h("small", {}, `${rows.length} rows`)),
    scroller,
    note && h("p", { class: "help" }, prose(note)),
  );
  return { element };
}
