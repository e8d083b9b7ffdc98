// The answer side of every page: progress, errors and the report.

import { chart, chartWidth } from "./chart.js";
import { button, fill, h, prose } from "./dom.js";
import { same } from "./link.js";
import { ask } from "./transport.js";
import { table } from "./table.js";
import { toolbar } from "./toolbar.js";

// In milliseconds: the pause that ends typing, and the wait before an answer counts as slow.
const TYPING_PAUSE = 200;
const PATIENCE = 350;
const PARTS_AT_ONCE = 24;

/** Charts, then tables; a flood of them is drawn a few at a time. */
async function parts(report, signal) {
  const waiting = [
    ...report.charts.map((one) => () => chart(one, signal)),
    ...report.tables.map((one) => () => table(one)),
  ];
  const more = button("", showSome);
  const element = h("div", { class: "parts" }, more);
  function showSome() {
    const some = waiting.splice(0, PARTS_AT_ONCE).map((draw) => draw());
    more.before(...some.map((part) => part.element));
    fill(more, `Show more (${waiting.length} to go)`).hidden = !waiting.length;
    return Promise.all(some.map((part) => part.drawn));
  }
  // The old charts stay until the new ones are drawn, so that typing makes nothing flicker.
  await Promise.race([showSome(), new Promise((resolve) => setTimeout(resolve, PATIENCE))]);
  return element;
}

/** An error, or a pointer to it where it stands beside a `field`. */
function problem({ kind, message, cause, hint, source, line }, field, retry) {
  if (field) return h("div", { class: "notice" }, `No answer yet: check “${field.label}”.`, button("Show me", field.reveal));
  const place = source?.trim().includes("\n") ? `Line ${line}: ` : "";
  return h(
    "div",
    { class: kind === "cancelled" ? "notice" : "problem", role: "alert" },
    h("p", {}, prose(cause ? `${place}${cause} ${hint}` : message)),
    ["cancelled", "gone", "crashed"].includes(kind) && button("Try again", retry),
  );
}

/** A progress bar, with a button if there is a way to `cancel`. */
export function progressNotice(cancel) {
  const label = h("span", {}, "Working…");
  const bar = h("progress", { "aria-label": "Progress" });
  function update({ task, done, total }) {
    const count = [done, total].filter(Boolean).map((number) => number.toLocaleString("en"));
    fill(label, done ? `${task}: ${count.join(" of ")}` : task);
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
  }
  return { element: h("div", { class: "notice" }, label, bar, cancel && button("Cancel", cancel)), update };
}

/** The panel, until `leaving` aborts; `onError` hears of each error, or null, and says which field shows it. */
export function answerPanel(analysis, leaving, onError) {
  const status = h("div", { class: "status" });
  const headline = h("div", { class: "headline card", "aria-live": "polite" });
  const lead = h("div", { class: "lead" }, status, headline);
  const basis = h("div", { class: "basis card" });
  const controls = h("div", { class: "controls" });
  const details = h("div", { class: "details" });
  const element = h("section", { class: "answer", "aria-label": "Answer" }, lead, basis, controls, details);
  let asking = new AbortController();
  let showing = new AbortController();
  let pause, asked, agreed, drawnFor;

  const disableDownloads = () => basis.querySelectorAll("button:not(.always)").forEach((one) => (one.disabled = true));

  /** What the server needs to know to draw charts that fit. */
  const look = () => ({
    dark: document.documentElement.dataset.theme === "dark",
    width: chartWidth(lead.clientWidth || element.clientWidth),
  });

  function redrawIfUnfit() {
    if (element.matches(".stale, [aria-busy]") || !details.querySelector(".plot")) return;
    const { dark, width } = look();
    if (dark !== drawnFor.dark || Math.abs(width - drawnFor.width) > 40) start(TYPING_PAUSE);
  }

  async function show(report, question) {
    showing.abort();
    const { signal } = (showing = new AbortController());
    const assumptions = report.assumptions.map((one) => h("li", {}, prose(one)));
    fill(headline, h("h2", {}, report.title), h("p", { class: "sentence" }, report.answer));
    const warnings = report.warnings.map((one) => h("p", { class: "problem warning" }, prose(one)));
    fill(basis, warnings, h("ul", { class: "assumptions" }, assumptions), toolbar(question, leaving));
    const drawn = await parts(report, AbortSignal.any([leaving, signal]));
    if (!signal.aborted) fill(details, drawn);
  }

  /** Ask before the long work that an empty list would start. */
  function askFirst(message) {
    const go = () => {
      agreed = true;
      start(0);
    };
    onError(null);
    fill(status, h("div", { class: "notice", role: "alert" }, message, button("Go ahead", go)));
    element.classList.add("stale");
    element.removeAttribute("aria-busy");
  }

  async function run(question, mine) {
    const empty = analysis.parameters.find(({ name, if_empty }) => if_empty && !question.values[name].length);
    if (empty && !agreed) return askFirst(empty.if_empty);
    const notice = progressNotice(() => mine.abort({ kind: "cancelled", message: "Cancelled." }));
    const signal = AbortSignal.any([leaving, mine.signal]);
    const superseded = () => mine !== asking || leaving.aborted;
    const slow = setTimeout(() => {
      element.classList.add("stale");
      fill(status, notice.element);
    }, PATIENCE);
    let report, error;
    try {
      report = await ask(question, (drawnFor = look()), signal, notice.update);
    } catch (thrown) {
      error = mine.signal.reason ?? thrown;
    }
    clearTimeout(slow);
    if (superseded()) return;
    element.classList.toggle("stale", !report);
    fill(status);
    const field = onError(error ?? null);
    fill(status, error && problem(error, field, () => start(0)));
    if (report) await show(report, question);
    else disableDownloads();
    if (superseded()) return;
    element.removeAttribute("aria-busy");
    redrawIfUnfit();
  }

  function start(delay) {
    asking.abort();
    asking = new AbortController();
    clearTimeout(pause);
    element.setAttribute("aria-busy", "true");
    pause = setTimeout(run, delay, asked, asking);
  }

  for (const event of ["resize", "themechange"]) addEventListener(event, redrawIfUnfit, { signal: leaving });
  return {
    element,
    controls,
    /** Answer a question in place of the last; while the user is typing, wait for a pause. */
    ask(question, typing, afresh) {
      if (!afresh && same(asked.values, question.values)) return;
      asked = question;
      agreed = false;
      disableDownloads();
      start(typing ? TYPING_PAUSE : 0);
    },
  };
}
