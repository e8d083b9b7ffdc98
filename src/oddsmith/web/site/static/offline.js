// Storing the site for use without a network, and moving to a new release.

import { button, h } from "./dom.js";

// Browsers have service workers only on HTTPS and on this computer, and some not in private windows.
const workers = navigator.serviceWorker;
const script = new URL("../service-worker.js", import.meta.url).href;

// Every open page moves to a new release together, so that no old script meets a new one.
// On a first visit, the page may be under the worker of another site, in a folder above this one.
const ours = (worker) => worker?.scriptURL === script;
let controlled = ours(workers?.controller);
workers?.addEventListener("controllerchange", () => {
  if (controlled) location.reload();
  else controlled = ours(workers.controller);
});
workers?.getRegistration().then((registration) => ours(registration?.waiting) && registration.waiting.postMessage("take over"));

function offer(release) {
  const reload = button("Reload", () => release.postMessage("take over"));
  const notice = h("div", { id: "release", class: "notice", role: "status" }, "A new version is ready.", reload);
  document.getElementById("release")?.remove();
  document.querySelector("header").after(notice);
}

/** Store every file of the site, and offer a new release once all of that is stored. */
export async function keepOffline() {
  const registration = await workers?.register(script).catch(() => null);
  if (!registration?.active) return;
  function watch() {
    const release = registration.installing ?? registration.waiting;
    const check = () => release?.state === "installed" && offer(release);
    release?.addEventListener("statechange", check);
    check();
  }
  registration.addEventListener("updatefound", watch);
  watch();
  registration.update().catch(() => {}); // Without a network, this release goes on.
}
