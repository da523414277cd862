// On a phone, what a lesson's button opens is further down the page. The lesson keeps its own place meanwhile.

const isPhone = matchMedia("(width < 620px)");

export function revealExperiments(): void {
  addEventListener("click", ({ target }) => {
    if (!isPhone.matches || !(target instanceof Element) || !target.closest(".experiment")) return;
    requestAnimationFrame(() => {
      const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
      (document.querySelector(".drawer") ?? document.querySelector(".tree"))?.scrollIntoView({ behavior });
    });
  });
}
