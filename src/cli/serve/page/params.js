// A control for each `param`. Its value goes to the server as the text of a `-D`.
/** @import {Param} from "./types.js" */
import { byId, element, icon } from "./dom.js";
import { follow, state, update } from "./state.js";

const EASINGS = ["linear", "smoothstep", "hold", "ease", "ease_in", "ease_out", "ease_in_out"].concat(
  ["sine", "quad", "cubic", "quart", "quint", "expo", "circ", "back", "elastic", "bounce"].flatMap((family) =>
    ["in", "out", "in_out"].map((way) => `ease_${way}_${family}`),
  ),
);

/**
 * @typedef {object} Control
 * @property {HTMLElement[]} parts the first gets the label
 * @property {(value: string) => void} show
 */
/** @typedef {(param: Param, set: (value: string) => void) => Control} MakeControl */

/** A field that is being typed in is left alone. @param {HTMLInputElement | HTMLTextAreaElement} field @param {string} value */
function fill(field, value) {
  if (field !== document.activeElement) {
    field.value = value;
  }
}

/** It takes effect on Enter or on leaving, since half a value is an error. @param {(value: string) => void} set @param {string} label */
function valueField(set, label) {
  const field = element("input", { className: "mono", spellcheck: false, ariaLabel: label });
  field.onchange = () => set(field.value.trim());
  return field;
}

/** A slider's ends and step, which nothing but the value suggests. @param {number} value */
function sliderScale(value) {
  const size = Math.abs(value);
  const high = size === 0 ? 10 : size < 1 ? 1 : Number((4 * size).toPrecision(1));
  const fine = 10 ** Math.floor(Math.log10(Math.min(size || 1, high / 100)));
  return { min: value < 0 ? -high : 0, max: high, step: Number.isInteger(value) && size !== 1 ? 1 : fine };
}

/** @type {MakeControl} */
function numberControl({ name, type, value }, set) {
  const unit = type === "angle" ? "deg" : "";
  const slider = element("input", { type: "range" });
  const field = valueField(set, name);
  /** @param {number} number */
  const rescale = (number) => {
    const turns = 360 * Math.max(1, Math.ceil(Math.abs(number) / 360));
    Object.assign(slider, unit ? { min: -turns, max: turns, step: 1 } : sliderScale(number));
  };
  rescale(parseFloat(value));
  slider.oninput = () => set((field.value = slider.value + unit));
  const show = (/** @type {string} */ text) => {
    const number = parseFloat(text);
    if (number < Number(slider.min) || number > Number(slider.max)) {
      rescale(number);
    }
    fill(slider, String(number));
    fill(field, text);
  };
  return { parts: [slider, field], show };
}

/** @type {MakeControl} */
function vectorControl({ name }, set) {
  /** @type {HTMLInputElement[]} */
  const fields = ["x", "y"].map((axis) => valueField(() => set(fields.map((field) => field.value).join(",")), `${name} ${axis}`));
  return { parts: fields, show: (value) => value.slice(1, -1).split(", ").forEach((part, i) => fill(fields[i], part)) };
}

/** @type {MakeControl} */
function colourControl({ name }, set) {
  const well = element("input", { type: "color" });
  const field = valueField(set, name);
  let alpha = "";
  well.oninput = () => set((field.value = well.value + alpha));
  const show = (/** @type {string} */ value) => {
    alpha = value.slice(7);
    fill(well, value.slice(0, 7));
    fill(field, value);
  };
  return { parts: [well, field], show };
}

/** @type {MakeControl} */
function boolControl(_, set) {
  const box = element("input", { type: "checkbox" });
  box.onchange = () => set(String(box.checked));
  return { parts: [box], show: (value) => (box.checked = value === "true") };
}

/** @type {MakeControl} */
function stringControl({ value }, set) {
  const field = value.includes("\n") ? element("textarea", { rows: 3 }) : element("input");
  field.oninput = () => set(field.value);
  return { parts: [field], show: (text) => fill(field, text) };
}

/** @type {MakeControl} */
function easingControl({ value }, set) {
  const menu = element("select", {}, ...EASINGS.map((name) => new Option(name)));
  if (!EASINGS.includes(value)) {
    menu.prepend(element("option", { disabled: true }, value));
  }
  menu.onchange = () => set(menu.value);
  return { parts: [menu], show: (name) => (menu.value = name) };
}

/** A list or a record as source writes it, turned into JSON; "" if it was cut short or has no such form. @param {string} value */
function asJson(value) {
  const json = value.replace(/"(?:\\.|[^"\\])*"|#[\da-f]+|\w+(?=:)/g, (part) => (part.startsWith('"') ? part : `"${part}"`));
  try {
    JSON.parse(json);
    return json;
  } catch {
    return "";
  }
}

/** @type {MakeControl} */
function jsonControl({ name }, set) {
  const field = element("textarea", { className: "mono", rows: 3, spellcheck: false, title: "JSON, applied on leaving the field" });
  field.onchange = () => set(field.value);
  const show = (/** @type {string} */ value) => {
    field.placeholder = value;
    fill(field, state.defines.get(name) ?? asJson(value));
  };
  return { parts: [field], show };
}

/** @type {MakeControl} */
function wordControl({ name }, set) {
  const field = valueField(set, name);
  return { parts: [field], show: (value) => fill(field, value) };
}

/** @type {Record<string, MakeControl | undefined>} */
const CONTROLS = {
  number: numberControl,
  angle: numberControl,
  vector: vectorControl,
  colour: colourControl,
  bool: boolControl,
  string: stringControl,
  easing: easingControl,
  list: jsonControl,
  record: jsonControl,
};

/** @type {{row: HTMLElement, control: Control}[]} */
let built = [];
let builtFor = "";

/** @param {string} name @param {string?} value null restores the default */
function define(name, value) {
  const defines = new Map(state.defines);
  if (value === null) {
    defines.delete(name);
  } else {
    defines.set(name, value);
  }
  update({ defines });
}

/** @param {Param} param @param {number} index */
function buildRow(param, index) {
  const { name, type } = param;
  const control = (CONTROLS[type] ?? wordControl)(param, (value) => define(name, value));
  control.parts[0].id = `param-${index}`;
  const reset = element("button", { className: "icon", title: "Back to the default", ariaLabel: `Reset ${name}` }, icon("reset"));
  reset.onclick = () => define(name, null);
  const label = element("label", { htmlFor: control.parts[0].id }, name);
  const heading = element("div", { className: "heading" }, label, element("span", { className: "muted" }, type), reset);
  return { control, row: element("div", { className: "param" }, heading, element("div", { className: "controls" }, ...control.parts)) };
}

function hasErrors() {
  return state.openDiagnostics.some(({ severity }) => severity === "error");
}

/** @returns {Param[]} */
function currentParams() {
  if (!state.opened && hasErrors()) {
    // One of these may be why it doesn't open, so each needs a way back to its default.
    return [...state.defines].map(([name, value]) => ({ name, type: "", value }));
  }
  // An overlay may have a parameter of the same name, and one `-D` sets both.
  return (state.opened?.info.parameters ?? []).filter((param, i, all) => all.findIndex(({ name }) => name === param.name) === i);
}

function showChanged() {
  currentParams().forEach(({ name }, i) => built[i]?.row.classList.toggle("changed", state.defines.has(name)));
}

function showParams() {
  const params = currentParams();
  const shape = JSON.stringify(params.map(({ name, type }) => [name, type]));
  const isNew = shape !== builtFor;
  if (isNew) {
    builtFor = shape;
    built = params.map(buildRow);
    byId("params").replaceChildren(...built.map(({ row }) => row));
  }
  // A value that was refused stays in its field, to be corrected.
  params.forEach(({ name, value }, i) => {
    if (isNew || !hasErrors() || !state.defines.has(name)) {
      built[i].control.show(value);
    }
  });
  byId("no-params").hidden = params.length > 0 || !state.opened;
  showChanged();
}

export function startParams() {
  follow(["opened", "openDiagnostics"], showParams);
  follow(["defines"], showChanged);
}
