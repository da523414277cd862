// The tests live outside this folder, where Node.js would not find its packages.
export * from "playwright-core";
