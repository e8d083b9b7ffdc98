// Requests to the Web Worker, in turn. Python cannot be interrupted without special headers, so work
// that nobody wants is stopped by replacing the worker.

import { Refusal } from "./refusal.js";

// A new worker takes seconds to start, so unwanted work gets this many milliseconds to end itself.
const GRACE = 1000;

let worker;
let queue = Promise.resolve();

function run(request, signal, onProgress) {
  return new Promise((resolve, reject) => {
    let computing, deadline;
    function finish({ bytes, error, broken }) {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", stopIfUnwanted);
      if (broken) {
        worker.terminate();
        worker = null;
      }
      if (bytes) resolve(bytes);
      else reject(new Refusal(error));
    }
    function stopIfUnwanted() {
      clearTimeout(deadline);
      if (computing && signal?.aborted) deadline = setTimeout(finish, GRACE, { error: {}, broken: true });
    }
    signal?.addEventListener("abort", stopIfUnwanted);
    worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => finish({ error: { kind: "gone", message: "Python could not be started." }, broken: true });
    worker.onmessage = ({ data }) => {
      if (data.progress) {
        if (computing) onProgress?.(data.progress);
        else dispatchEvent(new CustomEvent("loading", { detail: data.progress }));
      } else if ("computing" in data) {
        computing = data.computing;
        if (computing) onProgress?.({ task: "Working…" });
        stopIfUnwanted();
      } else finish(data);
    };
    worker.postMessage(request);
  });
}

/** The bytes of the response to [kind, command, form, options], unless `signal` aborts first. */
export function submit(request, signal, onProgress) {
  const job = queue.then(() => signal?.aborted || run(request, signal, onProgress));
  const over = new AbortController();
  queue = job.catch(() => {}).then(() => over.abort());
  // Whichever request caused the loading, all that wait are waiting for it.
  addEventListener("loading", ({ detail }) => onProgress?.(detail), { signal: over.signal });
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    signal?.addEventListener("abort", () => reject(signal.reason), { signal: over.signal });
    job.then(resolve, reject);
  });
}
