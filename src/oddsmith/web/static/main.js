// The frame of the page: navigation, the theme, and opening what the address names.

import { fill, h } from "./dom.js";
import { memory } from "./drafts.js";
import { pathOf, readLink } from "./link.js";
import { openQuestion } from "./question.js";
import { describe } from "./transport.js";

const NO_PYTHON =
  "This link holds a Python program, and this server never runs a visitor's Python. " +
  "Open it on an Oddsmith site, where programs run in your browser; the command “oddsmith site” builds one.";

const sections = await describe();
const analyses = new Map(sections.flatMap((s) => s.analyses.map((one) => [one.command, one])));
const page = document.getElementById("page");
let leaving = new AbortController();

const address = ({ command }) => `#v1/${pathOf(command)}`;
const lastUsed = (section) => analyses.get(memory.get(`section:${section.title}`)) ?? section.analyses[0];

function navigate(current) {
  const link = (label, analysis, here) => h("a", { href: address(analysis), "aria-current": here && "page" }, label);
  const section = sections.find((one) => one.analyses.includes(current));
  if (section) memory.set(`section:${section.title}`, current.command);
  const tabs = section?.analyses.length > 1 ? section.analyses : [];
  const bars = {
    sections: sections.map((one) => link(one.title, lastUsed(one), one === section)),
    analyses: tabs.map((one) => link(one.title, one, one === current)),
  };
  for (const [id, links] of Object.entries(bars)) {
    const bar = document.getElementById(id);
    const focused = bar.contains(document.activeElement);
    const here = fill(bar, links).querySelector("[aria-current]");
    if (focused) here?.focus();
    if (here) bar.scrollLeft = here.offsetLeft - bar.offsetLeft - (bar.clientWidth - here.clientWidth) / 2;
  }
  document.title = current ? `${current.title} · ${section.title} · Oddsmith` : "Oddsmith";
}

/** The analysis that the address names, and its values if it has any. */
async function addressed() {
  const { command, values } = await readLink(location.hash || address(lastUsed(sections[0])));
  const analysis = analyses.get(command);
  if (!analysis && command === "python") throw new Error(NO_PYTHON);
  if (!analysis) throw new Error(`This copy of Oddsmith has no analysis called “${command}”.`);
  const unknown = Object.keys(values ?? {}).find((name) => !analysis.parameters.some((one) => one.name === name));
  if (unknown) throw new Error(`This link sets “${unknown}”, which this copy of Oddsmith does not know.`);
  return [analysis, values];
}

async function open() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  let analysis, values;
  try {
    [analysis, values] = await addressed();
  } catch (error) {
    if (signal.aborted) return;
    navigate(null);
    page.className = "";
    fill(page, h("div", { class: "problem", role: "alert" }, error.message));
    return;
  }
  if (signal.aborted) return;
  await openQuestion(page, analysis, values, signal);
  if (!signal.aborted) navigate(analysis);
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

const system = matchMedia("(prefers-color-scheme: dark)");
const followSystem = () => setTheme(memory.get("theme") ?? (system.matches ? "dark" : "light"));
system.addEventListener("change", followSystem);
document.getElementById("theme").addEventListener("click", () => {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  memory.set("theme", theme);
  setTheme(theme);
});
addEventListener("hashchange", open);
followSystem();
open();
