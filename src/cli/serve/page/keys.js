// The keys. One table gives both what they do and the list that `?` shows.
import { byId, element, typedById } from "./dom.js";
import { chooseInput } from "./inputs.js";
import { selectParent } from "./inspector.js";
import { openPanel, toggleTheme } from "./panels.js";
import { copyPointer, nextBackdrop, setZoom, stepZoom } from "./stage.js";
import { state, update } from "./state.js";
import { selectNextRow } from "./timeline.js";
import { changeSpeed, currentFrame, jump, jumpToMark, seek, setLoopEnd, togglePlaying } from "./transport.js";

const showKeys = () => typedById("keys", HTMLDialogElement).showModal();

/** @type {[what: string, actions: Record<string, () => void>][]} */
const KEYS = [
  ["Play or pause", { Space: togglePlaying, K: togglePlaying }],
  ["Zoom out, in", { "-": () => stepZoom(-1), "+": () => stepZoom(1) }],
  ["A frame back, on", { "←": () => seek(currentFrame() - 1), "→": () => seek(currentFrame() + 1) }],
  ["Actual size; fit", { 1: () => setZoom(1), F: () => setZoom(null) }],
  ["A second back, on", { J: () => jump(-1), L: () => jump(1) }],
  ["Next backdrop", { B: nextBackdrop }],
  ["Mark before, after", { "[": () => jumpToMark(-1), "]": () => jumpToMark(1) }],
  ["Light or dark", { T: toggleTheme }],
  ["First, last frame", { Home: () => seek(0), End: () => seek(Infinity) }],
  ["Copy the coordinates", { C: copyPointer }],
  ["Loop from, to here", { I: () => setLoopEnd("first", currentFrame()), O: () => setLoopEnd("last", currentFrame()) }],
  ["Node above, below", { "↑": () => selectNextRow(-1), "↓": () => selectNextRow(1) }],
  ["Clear the loop range", { X: () => update({ range: null }) }],
  ["Select the parent", { U: selectParent }],
  ["Repeat or not", { R: () => update({ repeats: !state.repeats }) }],
  ["Deselect; leave a field", { Esc: () => update({ selection: -1 }) }],
  ["Slower, faster", { "<": () => changeSpeed(-1), ">": () => changeSpeed(1) }],
  ["Node, parameters, export", { N: () => openPanel("node"), P: () => openPanel("params"), E: () => openPanel("export") }],
  ["Input before, after", { PgUp: () => chooseInput(state.input - 1), PgDn: () => chooseInput(state.input + 1) }],
  ["These keys", { "?": showKeys }],
];

/** From the browser's names to the table's. @type {Record<string, string | undefined>} */
const NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  PageUp: "PgUp",
  PageDown: "PgDn",
  ",": "←",
  ".": "→",
  "=": "+",
  0: "F",
};
/** @type {Record<string, string | undefined>} */
const SHIFTED_NAMES = { ArrowLeft: "J", ArrowRight: "L" };

/** Whether a control with the focus has its own use for the key. @param {HTMLElement} target @param {string} key */
function isTakenBy(target, key) {
  if (target.matches("input:not([type]), textarea, select")) {
    return true;
  }
  if (key === " ") {
    // A button that was clicked keeps the focus, but Space should go on playing and pausing.
    return target.matches("input[type=checkbox], input[type=color], :is(button, summary):not(.clicked)");
  }
  return /^(Arrow|Home|End|Page)/.test(key) && target.matches("[type=range], [type=radio], #problem-list");
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (event.defaultPrevented || isModified || document.querySelector("dialog[open]")) {
    return;
  }
  if (event.key === "Escape" && target.matches("input, textarea, select, #picture, [role=tab]")) {
    target.blur();
    return;
  }
  const plain = NAMES[event.key] ?? (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  const name = (event.shiftKey && SHIFTED_NAMES[event.key]) || plain;
  const action = KEYS.find(([, actions]) => name in actions)?.[1][name];
  if (action && !isTakenBy(target, event.key)) {
    event.preventDefault();
    action();
  }
}

export function startKeys() {
  for (const [what, actions] of KEYS) {
    const caps = Object.keys(actions).map((name) => element("kbd", {}, name));
    byId("key-list").append(element("dt", {}, ...caps), element("dd", {}, what));
  }
  byId("show-keys").onclick = showKeys;
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerdown", ({ target }) => /** @type {Element} */ (target).closest("button, summary")?.classList.add("clicked"));
  document.addEventListener("focusout", ({ target }) => /** @type {Element} */ (target).classList.remove("clicked"));
}
