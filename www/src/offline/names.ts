/** Each folder of the site has a cache. Other sites on the same origin share the list of caches. */
export function cacheName(folder: URL): string {
  return `pathfold ${folder.href}`;
}

/** A page's message to a new service worker. */
export const TAKE_OVER = "take over";
