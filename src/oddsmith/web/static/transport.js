// Requests to the server. Aborting one drops its connection, and the server then kills the work.
// The static site has a file of this name with the same functions.

import { pathOf, query } from "./link.js";
import { Refusal } from "./refusal.js";

const GONE = "Oddsmith is not answering. Start it again; your work is kept.";

/** Run a request, and turn a lost connection into a refusal. */
async function reach(request) {
  try {
    return await request();
  } catch (error) {
    throw error instanceof TypeError ? new Refusal({ kind: "gone", message: GONE }) : error;
  }
}

async function post(route, { command, values }, options, signal) {
  const response = await fetch(`${route}/${pathOf(command)}?${new URLSearchParams(options)}`, {
    method: "POST",
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: query(values),
    signal,
  });
  if (!response.ok) throw new Refusal((await response.json()).error);
  return response;
}

/** The page's sections, with the form of each analysis. */
export async function describe() {
  return (await fetch("page/sections")).json();
}

/** The report on a question, laid out for the page; `onProgress` hears how long work is going. */
export function ask(question, look, signal, onProgress) {
  return reach(async () => {
    const response = await post("page/answer", question, look, signal);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (let read; !(read = await reader.read()).done; ) {
      const lines = read.value.split("\n");
      lines[0] = pending + lines[0];
      pending = lines.pop();
      for (const { progress, error, report } of lines.map((line) => JSON.parse(line))) {
        if (error) throw new Refusal(error);
        if (report) return report;
        onProgress(progress);
      }
    }
    throw new TypeError("The answer was cut short.");
  });
}

/** The report on a question as a file of some format. */
export function download({ command, values }, format, signal) {
  const question = { command, values: { ...values, format: [format] } };
  return reach(async () => (await post("api", question, {}, signal)).blob());
}

/** Seeded rolls of each distribution in a workbench question. */
export function roll(question, rolls, seed, signal) {
  return reach(async () => (await post("page/roll", question, { rolls, seed }, signal)).json());
}
