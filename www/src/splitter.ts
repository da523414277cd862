// The gap beside the source pane, which can be dragged to give long lines room.

const STEP = 3;

export function watchSplitter(): void {
  const splitter = document.querySelector<HTMLElement>(".splitter");
  const panes = splitter?.parentElement;
  const source = document.querySelector(".source");
  if (!splitter || !panes || !source) return;
  const share = (pixels: number) => (100 * pixels) / panes.clientWidth;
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
    if (splitter.hasPointerCapture(event.pointerId))
      resize(share(event.clientX - source.getBoundingClientRect().left));
  };
  splitter.onkeydown = (event) => {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    event.preventDefault();
    resize(share(source.clientWidth) + (event.key === "ArrowLeft" ? -STEP : STEP));
  };
}
