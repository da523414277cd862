// Serves the site offline. Versions can't mix: `index.html` names one folder, whose files never change, and a
// version is stored whole or not at all.

import { cacheName, TAKE_OVER } from "./names";

declare const self: ServiceWorkerGlobalScope;
/** From `build.js`. The files are those of the `app` folder. */
declare const SITE: { app: string; z3: string; files: string[] };

/** Milliseconds to wait for a network that may be there in name only. */
const PATIENCE = 3000;

const root = new URL(".", self.location.href);
const app = new URL(`${SITE.app}/`, root);

self.oninstall = (event) => event.waitUntil(store());
self.onactivate = (event) => event.waitUntil(self.clients.claim());

self.onfetch = (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method !== "GET" || origin !== root.origin) return;
  const name = pathname.slice(root.pathname.length);
  if (name === "" || name === "index.html") event.respondWith(page(event.request));
  else if (/^(app|z3)-[^/]+\//.test(name)) event.respondWith(file(event));
};

/** A page says when a new version may take over, and which folder it runs from. */
self.onmessage = (event) => {
  if (event.data === TAKE_OVER) event.waitUntil(self.skipWaiting());
  if (event.data === app.href) event.waitUntil(tidy().then(() => event.source?.postMessage("stored")));
};

async function store(): Promise<void> {
  const index = await fetch(root, { cache: "no-cache" });
  if (!(await index.clone().text()).includes(SITE.app)) throw new Error("the site is being replaced");
  const cache = await caches.open(cacheName(app));
  await cache.addAll(SITE.files.map((name) => new URL(name, app).href));
  // A copy, since a page can't be served from a response that was redirected.
  await cache.put(root, new Response(await index.blob(), { headers: index.headers }));
}

/** The network comes first, so that a new version shows at the next visit. */
async function page(request: Request): Promise<Response> {
  const fresh = fetch(request, { cache: "no-cache" });
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE));
  const response = await Promise.race([fresh, late]).catch(() => undefined);
  if (response && response.status < 500) return response;
  return (await caches.match(root, { cacheName: cacheName(app), ignoreVary: true })) ?? fresh;
}

async function file(event: FetchEvent): Promise<Response> {
  const kept = await caches.match(event.request, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(event.request);
  // The next version waits for this event, so it cannot cut the download off.
  event.waitUntil(response.clone().blob());
  return response;
}

/** Deletes other versions, unless another tab may still run one, or a newer one is on its way in. */
async function tidy(): Promise<void> {
  const windows = await self.clients.matchAll({ type: "window" });
  if (windows.length > 1 || self.registration.installing || self.registration.waiting) return;
  const current = [cacheName(app), cacheName(new URL(`${SITE.z3}/`, root))];
  const isOurs = (name: string) => name.replace(/(app|z3)-[^/]+\/$/, "") === cacheName(root);
  const stale = (await caches.keys()).filter((name) => isOurs(name) && !current.includes(name));
  await Promise.all(stale.map((name) => caches.delete(name)));
}
