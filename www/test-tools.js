// As `playwright.js`, for the packages that only one file of tests needs.

export const loadAxe = async () => (await import("axe-core")).default.source;

/** Playwright drives only its own build of Firefox. Puppeteer speaks WebDriver BiDi to any. */
export const loadPuppeteer = async () => (await import("puppeteer-core")).default;
