"use strict";
// Paths start at the project's top folder. Scripts under src run in a browser, and the others in Node.js.
const { configs } = require("@eslint/js");
const globals = require("globals");

module.exports = [
  configs.recommended,
  { rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["{grammar,tests}/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
