// The site's transport: the functions of the server's transport.js, answered in the browser.

import { embed } from "./chart.js";
import { submit } from "./jobs.js";
import { pathOf, query, same } from "./link.js";
import { keepOffline } from "./offline.js";

const PNG_SCALE = 2;
const sections = fetch("page/sections.json").then((response) => response.json());
const pythonTab = fetch("page/python.json").then((response) => response.json());
const parsed = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const request = (kind, { command, values }, options, ...rest) => submit([kind, command, query(values), options], ...rest);

// A first question starts Python. The rest of the site is stored only after that, so as not to slow it.
request("write", { command: "dice", values: { expressions: ["d6"] } }, {})
  .catch(() => {})
  .then(keepOffline);

/** The page's sections, with the form of each analysis. */
export const describe = async () => [...(await sections), await pythonTab];

/** The stored report, if the question is its page's worked example. */
async function workedExample({ command, values }, { dark, width }) {
  const { parameters, example } = (await sections).flatMap((one) => one.analyses).find((one) => one.command === command);
  const whole = (some) => Object.fromEntries(parameters.map((one) => [one.name, some[one.name]?.length ? some[one.name] : one.default]));
  if (!same(whole(values), whole(example))) return null;
  const { report, looks } = await (await fetch(`page/examples/${pathOf(command)}.json`)).json();
  const look = looks?.findLast((one) => one.dark === dark && one.width <= width);
  for (const { spec, half } of look?.charts ?? []) spec.width += (width - look.width) / (half ? 2 : 1);
  return look && { ...report, charts: look.charts };
}

/** The report on a question, laid out for the page; `onProgress` hears how long work is going. */
export async function ask(question, look, signal, onProgress) {
  const stored = await workedExample(question, look).catch(() => null);
  const options = { dark: String(look.dark), width: String(look.width) };
  return stored ?? parsed(await request("answer", question, options, signal, onProgress)).report;
}

async function picture(question, format, signal) {
  const spec = parsed(await request("picture", question, {}, signal));
  const { view, finalize } = await embed(document.createElement("div"), spec);
  try {
    if (format === "svg") return new Blob([await view.toSVG()]);
    const canvas = await view.toCanvas(PNG_SCALE);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    if (!png) throw new Error("This picture is too large for a PNG. Download it as SVG.");
    return png;
  } finally {
    finalize();
  }
}

/** The report on a question as a file of some format. */
export async function download({ command, values }, format, signal) {
  if (["svg", "png"].includes(format)) return picture({ command, values }, format, signal);
  return new Blob([await request("write", { command, values: { ...values, format: [format] } }, {}, signal)]);
}

/** Seeded rolls of each distribution in a workbench question. */
export async function roll(question, rolls, seed, signal) {
  return parsed(await request("roll", question, { rolls: String(rolls), seed: String(seed) }, signal));
}
