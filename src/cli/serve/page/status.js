// The header's facts and status, the diagnostics over the picture, and the notice that the server is gone.
/** @import {Diagnostic} from "./types.js" */
import { byId, counted, element, rounded, setText, typedById } from "./dom.js";
import { follow, state } from "./state.js";

const SEVERITIES = ["error", "warning", "note"];

/** @param {string} line @param {number} index */
function lineClass(line, index) {
  return index === 0 ? "message" : /^\s*\|\s*[\^~]+$/.test(line) ? "underline" : /^\s*\d*\s*\|/.test(line) ? "" : "hint";
}

/** @param {Diagnostic} diagnostic */
function diagnosticBlock({ severity, text }) {
  const lines = text.trimEnd().split("\n");
  return element("pre", { className: `diagnostic ${severity}` }, ...lines.map((line, i) => element("span", { className: lineClass(line, i) }, line)));
}

function allDiagnostics() {
  const all = [...state.openDiagnostics, ...state.frameDiagnostics];
  return SEVERITIES.map((severity) => all.filter((diagnostic) => diagnostic.severity === severity));
}

function showProblems() {
  const problems = typedById("problems", HTMLDetailsElement);
  const groups = allDiagnostics();
  const worst = SEVERITIES[groups.findIndex((group) => group.length > 0)] ?? "";
  const counts = groups.flatMap((group, i) => (group.length > 0 ? [counted(group.length, SEVERITIES[i])] : []));
  // Errors open it, and it closes when they are mended. In between it is the user's.
  if ((worst === "error") !== (problems.className === "error")) {
    problems.open = worst === "error";
  }
  problems.className = worst;
  problems.hidden = !worst;
  setText(byId("problem-count"), counts.join(", ") + (worst === "error" && !byId("picture").hidden ? " · showing the last good picture" : ""));
  byId("problem-list").replaceChildren(...groups.flat().map(diagnosticBlock));
}

function showStatus() {
  const hasErrors = allDiagnostics()[0].length > 0;
  const [kind, text] = state.gone
    ? ["error", "Disconnected"]
    : state.progress
      ? ["busy", "Drawing"]
      : hasErrors
        ? ["error", "Error"]
        : state.opened
          ? ["live", "Live"]
          : ["busy", "Opening"];
  byId("status").dataset.state = kind;
  setText(byId("status"), text);
  byId("gone").hidden = !state.gone;
  setText(byId("gone"), state.gone);
}

function showFacts() {
  const info = state.opened?.info;
  const facts = info ? [`${info.width}×${info.height}`, info.fps && `${rounded(info.fps, 2)} fps`, counted(info.frames, "frame")] : [];
  setText(byId("facts"), facts.filter(Boolean).join(" · "));
}

export function startStatus() {
  follow(["openDiagnostics", "frameDiagnostics"], showProblems);
  follow(["openDiagnostics", "frameDiagnostics", "opened", "progress", "gone"], showStatus);
  follow(["opened"], showFacts);
}
