// Turns what a mouse, fingers or keys do on a picture into a few gestures.

import { onRestyle } from "./settings";

/** `refresh`: the size or the theme has changed. `pan` is by (x, y); the others are at (x, y). */
type Gesture = "refresh" | "pan" | "zoom" | "fit" | "hover" | "leave" | "tap";
type Send = (gesture: Gesture, x?: number, y?: number, factor?: number) => void;

/** Pixels that a pointer may slip and still tap. */
const SLIP = 5;
const PAN_KEYS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [80, 0],
  ArrowRight: [-80, 0],
  ArrowUp: [0, 80],
  ArrowDown: [0, -80],
};

export function watchStage(canvas: HTMLCanvasElement, onGesture: Send): void {
  const send: Send = (gesture, x = 0, y = 0, factor = 1) => onGesture(gesture, x, y, factor);
  new ResizeObserver(() => send("refresh")).observe(canvas);
  onRestyle(() => send("refresh"));
  watchPointers(canvas, send);

  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    // A pinch on a touchpad comes as a wheel with Ctrl, in small amounts.
    send(
      "zoom",
      event.offsetX,
      event.offsetY,
      Math.exp(-Math.max(-150, Math.min(150, pixels * (event.ctrlKey ? 5 : 1))) / 500),
    );
  };
  canvas.ondblclick = () => "pointing" in canvas.dataset || send("fit");
  canvas.onkeydown = (event) => {
    const offset = PAN_KEYS[event.key];
    if (!offset || !event.ctrlKey) return;
    event.preventDefault();
    send("pan", ...offset);
  };
  for (const button of canvas.parentElement?.querySelectorAll<HTMLElement>("[data-zoom]") ?? []) {
    const { zoom } = button.dataset;
    button.onclick = () =>
      send(
        zoom === "fit" ? "fit" : "zoom",
        canvas.clientWidth / 2,
        canvas.clientHeight / 2,
        zoom === "in" ? 1.3 : 1 / 1.3,
      );
  }
}

function watchPointers(canvas: HTMLCanvasElement, send: Send): void {
  const pressed = new Map<number, { x: number; y: number }>();
  let travel = 0;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    travel = pressed.size > 0 ? Infinity : 0;
    pressed.set(event.pointerId, { x: event.offsetX, y: event.offsetY });
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
    const last = pressed.get(pointerId);
    if (!last) return send("hover", x, y);
    pressed.set(pointerId, { x, y });
    travel += Math.hypot(x - last.x, y - last.y);
    if (travel > SLIP) send("pan", (x - last.x) / pressed.size, (y - last.y) / pressed.size);
    const other = [...pressed].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const spread =
        Math.hypot(x - other.x, y - other.y) / Math.max(1, Math.hypot(last.x - other.x, last.y - other.y));
      send("zoom", (x + other.x) / 2, (y + other.y) / 2, spread);
    }
  };
  // The second click of a pair would close what the first has opened.
  canvas.onclick = (event) => travel <= SLIP && event.detail < 2 && send("tap", event.offsetX, event.offsetY);
  canvas.onpointerup = canvas.onpointercancel = (event) => pressed.delete(event.pointerId);
  canvas.onpointerleave = () => send("leave");
}

/** Shows a tooltip near a point of the canvas, inside its pane. An empty text hides it. */
export function showTip(canvas: HTMLCanvasElement, text: string, x: number, y: number): void {
  const tip = canvas.parentElement?.querySelector<HTMLElement>(".tip");
  if (!tip || (tip.hidden && !text)) return;
  tip.hidden = !text;
  const code = (textContent: string) => Object.assign(document.createElement("code"), { textContent });
  tip.replaceChildren(...text.split("`").map((part, index) => (index % 2 ? code(part) : part)));
  const left = Math.max(8, Math.min(x - tip.offsetWidth / 2, canvas.clientWidth - tip.offsetWidth - 8));
  const fitsBelow = y + 24 + tip.offsetHeight < canvas.clientHeight;
  tip.style.translate = `${left}px ${fitsBelow ? y + 24 : y - 24 - tip.offsetHeight}px`;
}
