// A chart, drawn by Vega from the specification that Python wrote.

import { fill, h } from "./dom.js";

const vega = new Promise((onload, onerror) => document.head.append(h("script", { src: "page/vega.js", onload, onerror })));

// A finger never leaves a chart as a pointer does, so the next touch puts the figures away.
const hideFigures = () => document.getElementById("vg-tooltip-element")?.classList.remove("visible");
for (const event of ["pointerdown", "hashchange"]) addEventListener(event, hideFigures);

// `ast` interprets Vega's expressions, which the page's security policy would not let it compile.
const OPTIONS = { actions: false, ast: true, renderer: "svg", mode: "vega-lite" };

const CARD_PADDING = 34;

/** How wide a chart can be in a card of this many pixels, within the range that Python takes. */
export const chartWidth = (pixels) => Math.max(240, Math.min(pixels - CARD_PADDING, 4000));

/** Draw a specification in an element. */
export async function embed(element, spec) {
  await vega;
  return window.vegaEmbed(element, spec, OPTIONS);
}

/** One of a report's charts, and the promise of its drawing; `signal` aborts when it is gone. */
export function chart({ title, spec, half }, signal) {
  const plot = h("div", { class: "plot" });
  async function draw() {
    const { view, finalize } = await embed(plot, spec);
    view.addEventListener("click", (event, item) => item?.tooltip && view.tooltip()(null, event, item, item.tooltip));
    if (signal.aborted) finalize();
    else signal.addEventListener("abort", finalize);
  }
  const drawn = draw().catch(() => fill(plot, h("p", { class: "problem" }, "This chart could not be drawn.")));
  const attributes = { class: half ? "card half" : "card", role: "img", "aria-label": `Chart: ${title}` };
  return { element: h("section", attributes, plot), drawn };
}
