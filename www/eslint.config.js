import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  // `tsc` checks names, in the JavaScript too, and knows which globals each file has.
  { rules: { "no-undef": "off", eqeqeq: "error" } },
];
