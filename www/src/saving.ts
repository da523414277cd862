// Files for the user's disk.

import { describe } from "./errors";

/** Enough for a slide or for print. */
const SHARPNESS = 3;
const LEAST_SCALE = 0.85;
/** Browsers refuse a canvas much beyond these, Safari first. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 16_000_000;

export function saveText(name: string, text: string): void {
  save(name, new Blob([text], { type: "application/octet-stream" }));
}

export function saveBytes(name: string, bytes: Uint8Array): void {
  save(name, new Blob([bytes.slice()], { type: "application/octet-stream" }));
}

export async function saveAsPng(
  name: string,
  svg: string,
  onFailure: (message: string) => void,
): Promise<void> {
  try {
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode();
    const { width, height } = image;
    const scale = Math.min(
      SHARPNESS,
      MAX_SIDE / Math.max(width, height),
      Math.sqrt(MAX_PIXELS / width / height),
    );
    if (scale < LEAST_SCALE) throw new Error("it is too large for its text to be read");
    const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    save(name, await canvas.convertToBlob());
  } catch (error) {
    onFailure(`The picture could not be made (${describe(error)}). Try SVG.`);
  }
}

/** A custom property's colour as `#rrggbb`. Drawing programs don't know newer notations such as `color-mix`. */
export function colour(property: string): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) return "currentColor";
  context.fillStyle = getComputedStyle(document.documentElement).getPropertyValue(property);
  context.fillRect(0, 0, 1, 1);
  const channels = [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

function save(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
