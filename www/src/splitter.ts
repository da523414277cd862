// The gap beside the source pane, which can be dragged to give long lines room.

const STEP = 3;

export function watchSplitter(): void {
  const splitter = document.querySelector<HTMLElement>(".splitter");
  const panes = splitter?.parentElement;
  if (!splitter || !panes) return;
  const resize = (wanted: number) => {
    const percent = Math.max(15, Math.min(60, wanted));
    splitter.ariaValueNow = percent.toFixed(0);
    panes.style.setProperty("--source-width", `${percent}%`);
  };
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = (event) => {
    const { left, width } = panes.getBoundingClientRect();
    if (splitter.hasPointerCapture(event.pointerId)) resize((100 * (event.clientX - left)) / width);
  };
  splitter.onkeydown = (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.preventDefault();
    resize(Number(splitter.ariaValueNow) + (event.key === "ArrowLeft" ? -STEP : STEP));
  };
}
