// A plain static file server, with no special headers. The browser tests use it too.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";

export const DIST = process.env.PATHFOLD_DIST ?? fileURLToPath(new URL("../dist", import.meta.url));

const TYPES = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript"],
  [".css", "text/css"],
  [".wasm", "application/wasm"],
  [".svg", "image/svg+xml"],
  [".woff2", "font/woff2"],
  [".txt", "text/plain; charset=utf-8"],
]);

/**
 * Serves `root` under `prefix` on the loopback address. Port 0 takes any free port.
 * @param {{ root?: string, prefix?: string, port?: number }} options
 * @returns {Promise<{ url: string, close: () => void }>}
 */
export function serve({ root = DIST, prefix = "/", port = 0 }) {
  const server = createServer(async (request, response) => {
    try {
      const path = normalize(decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname));
      const file = join(root, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
      const found = await stat(file);
      if (!path.startsWith(prefix) || !found.isFile()) throw new Error("not a file of the site");
      const type = TYPES.get(extname(file)) ?? "application/octet-stream";
      response.writeHead(200, { "Content-Type": type, "Content-Length": found.size });
      await pipeline(createReadStream(file), response);
    } catch {
      if (!response.headersSent) response.writeHead(404);
      response.end();
    }
  });
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  return new Promise((resolve, reject) => {
    server.once("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ url: `http://127.0.0.1:${address.port}${prefix}`, close });
    });
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serve({ port: Number(process.argv[2] ?? 8080) });
  console.log(`Pathfold is at ${url}`);
}
