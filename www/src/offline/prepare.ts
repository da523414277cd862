// Makes the site work offline from now on. It waits for the first run, which has the better use for the network.

import { fetchZ3, isZ3Kept } from "../z3/download";
import { TAKE_OVER } from "./names";

/** In milliseconds. */
const NEWS_TIME = 5000;

/** The root element gets `data-offline` once everything is stored. The page works the same if that never happens. */
export async function prepareForOffline(): Promise<void> {
  await firstRun();
  const wasReady = await isKept();
  // A course page may hold a dozen frames, and most never need Z3.
  const isFrugal = new URLSearchParams(location.search).has("embed") || savesData();
  const z3 = Promise.allSettled([isFrugal || fetchZ3()]);
  const [site] = await Promise.allSettled([keepSite(z3), z3]);
  const isReady = site.status === "fulfilled" && (await isZ3Kept().catch(() => false));
  document.documentElement.toggleAttribute("data-offline", isReady);
  if (isReady && !wasReady && !isFrugal) announce();
}

async function isKept(): Promise<boolean> {
  try {
    return Boolean(navigator.serviceWorker.controller) && (await isZ3Kept());
  } catch {
    return false;
  }
}

/** Once, when it is news. From then on the menus say it. */
function announce(): void {
  const news = Object.assign(document.createElement("aside"), {
    className: "offline-news",
    ariaLive: "polite",
    textContent: "Ready for offline use",
  });
  document.body.append(news);
  setTimeout(() => news.remove(), NEWS_TIME);
}

function firstRun(): Promise<void> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.body.dataset.status === "running") return;
      observer.disconnect();
      resolve();
    });
    observer.observe(document.body, { attributeFilter: ["data-status"] });
  });
}

function savesData(): boolean {
  return (navigator as { connection?: { saveData?: boolean } }).connection?.saveData === true;
}

/** Ends when the service worker of this very version is in charge. */
async function keepSite(downloads: Promise<unknown>): Promise<void> {
  const workers = navigator.serviceWorker;
  const answered = new Promise((resolve) => (workers.onmessage = resolve));
  const introduce = () => workers.controller?.postMessage(new URL(".", import.meta.url).href);
  workers.oncontrollerchange = introduce;
  const registration = await workers.register(new URL("../service-worker.js", import.meta.url), {
    updateViaCache: "none",
  });
  introduce();
  // Browsers look for a new version by themselves, but in their own time. Offline, this fails.
  await registration?.update().catch(() => undefined);
  // When a service worker is replaced, Firefox aborts the downloads that go through it.
  await downloads;
  (registration?.installing ?? registration?.waiting)?.postMessage(TAKE_OVER);
  await answered;
}
