// The Python tab: an editor and a gallery, beside what the program shows. Only Run runs anything.

import * as CM from "../../codemirror/index.js";
import { progressNotice } from "../answer.js";
import { chartWidth } from "../chart.js";
import { button, fill, h, prose } from "../dom.js";
import { editor } from "../editor.js";
import { opener } from "../fields.js";
import { copy } from "../toolbar.js";
import { examples } from "../workbench.js";
import { output } from "./output.js";
import { Sandbox } from "./sandbox.js";
import { readMessage } from "./untrusted.js";

const HINT = "`print` draws tables and charts, and a line that is only a value shows it. Ctrl+Enter runs.";
const WAITING = "Press Run to run this program. It runs in your browser, shut off from the network and from your drafts.";

const { gallery, worked } = await (await fetch("page/gallery.json")).json();
document.head.append(h("link", { rel: "stylesheet", href: new URL("tab.css", import.meta.url) }));

/** A new line keeps the indent of the last, and goes one further after a colon. */
const indenting = CM.indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1);
  return text.search(/\S|$/) + (/:\s*$/.test(text) ? context.unit : 0);
});

/** The two halves of the tab, in the shapes that question.js asks of every page. */
export function halves(leaving) {
  const status = h("div", { class: "status" });
  const details = h("div", { class: "details" });
  const element = h("section", { class: "answer python", "aria-label": "Output" }, status, details);
  const runButton = button("Run", run, { class: "primary" });
  const stopButton = button("Stop", stop, { disabled: true });
  const notice = (message) => h("div", { class: "notice", role: "status" }, message);
  const width = () => chartWidth(element.clientWidth);
  let box, sandbox, shown;
  let showing = new AbortController();

  function busy(running) {
    element.ariaBusy = running ? "true" : null;
    stopButton.disabled = !running;
  }

  function newOutput() {
    showing.abort();
    showing = new AbortController();
    const screen = output(AbortSignal.any([leaving, showing.signal]));
    element.classList.remove("stale");
    fill(details, screen.element);
    shown = box.read();
    return screen;
  }

  function restartPython() {
    sandbox?.close();
    sandbox = new Sandbox();
    busy(false);
  }

  function stop() {
    restartPython();
    fill(status, notice("Stopped."));
  }

  function complain({ cause, hint, line }) {
    const message = `${line ? `Line ${line}: ` : ""}${cause} ${hint ?? ""}`;
    fill(status, h("div", { class: "problem", role: "alert" }, prose(message)));
  }

  async function run() {
    if (element.ariaBusy) stop();
    const [mine, screen, progress] = [sandbox, newOutput(), progressNotice()];
    box.mark(null);
    busy(true);
    fill(status, progress.element);
    status.scrollIntoView({ block: "nearest" });
    try {
      const mistake = await mine.run(shown, width(), { ...screen, progress: progress.update });
      busy(false);
      fill(status, !screen.element.firstChild && notice("The program ran, and printed nothing."));
      if (mistake) complain(mistake);
      if (mistake?.line && shown === box.read()) box.mark(mistake);
    } catch (error) {
      if (mine !== sandbox) return;
      stop();
      complain({ cause: error.message });
    }
  }

  /** Show the output that came with the site, if this is the worked example. */
  function open() {
    const screen = newOutput();
    const isWorked = shown === gallery[0].text;
    const { messages } = worked.findLast((one) => one.width <= width()) ?? worked[0];
    for (const [kind, contents] of isWorked ? messages.map(readMessage) : []) screen[kind]?.(contents);
    fill(status, !isWorked && notice(WAITING));
  }

  function layout(analysis, values, { signal, changed, replace, ways }) {
    const keys = CM.keymap.of([{ key: "Mod-Enter", run: () => Boolean(run()) }, CM.indentWithTab]);
    const extensions = [CM.Prec.highest(keys), CM.indentUnit.of("    "), indenting];
    const mine = (box = editor(values.code?.[0] ?? "", "python", "Program", () => changed("typing"), extensions));
    signal.addEventListener("abort", mine.destroy);
    const share = button("Copy link", () => copy(location.href, "Link"));
    return {
      element: h(
        "section",
        { class: "question card python", "aria-label": "Question" },
        h("div", { class: "heading" }, h("h1", {}, analysis.title), opener((text) => replace({ code: [text] }, true))),
        ways,
        mine.element,
        h("div", { class: "running" }, runButton, stopButton, share),
        h("p", { class: "help" }, prose(HINT)),
      ),
      extras: h("div", { class: "extras" }, examples(gallery, (text) => replace({ code: [text] }, false))),
      read: () => ({ code: [mine.read()] }),
    };
  }

  /** An edit only fades the output. Another program takes it away. */
  function ask(question, typing, afresh) {
    if (!afresh) return element.classList.toggle("stale", shown !== box.read());
    // Nothing that one program left behind may meet the next.
    if (!sandbox || sandbox.used) restartPython();
    open();
  }

  leaving.addEventListener("abort", () => sandbox?.close());
  return { layout, answer: { element, controls: h("div"), ask } };
}
