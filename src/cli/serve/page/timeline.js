// The scrub bar, with its marks and the loop range, and a row for each node below it.
/** @import {ListedNode, Motion, Opened, Query, Result} from "./types.js" */
import { byId, clamp, counted, element, rounded } from "./dom.js";
import { ask, latestOnly } from "./server.js";
import { follow, frameAt, frameFrom, loopFrames, state, update } from "./state.js";
import { currentFrame, seek, setLoopEnd } from "./transport.js";

const LABEL_PIXELS = 64; // the least room for a time on the scrub bar
const MOST_SHAPES = 30000; // in all rows
const MOST_SHAPES_IN_ROW = 400;

const scrub = byId("scrub");
const rows = byId("rows");
const nextSignal = latestOnly();

/** @param {number} time */
function percent(time) {
  return clamp(time / (state.opened?.info.duration || 1), 0, 1) * 100;
}

/** @param {HTMLElement} shape @param {number} start @param {number} [end] */
function placed(shape, start, end) {
  shape.style.left = `${percent(start)}%`;
  if (end !== undefined) {
    shape.style.width = `${Math.max(0, percent(end) - percent(start))}%`;
  }
  return shape;
}

/** @param {PointerEvent} event @param {Opened} opened */
function frameUnder(event, opened) {
  const { left, width } = scrub.getBoundingClientRect();
  return frameAt(opened, ((event.clientX - left) / width) * opened.info.duration);
}

// ---- The scrub bar ----

function showTicks() {
  const duration = state.opened?.info.duration ?? 0;
  const least = (duration * LABEL_PIXELS) / Math.max(scrub.clientWidth, LABEL_PIXELS);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const parts = step === 2 * power ? 4 : 5;
  const ticks = [];
  for (let i = 0; (i * step) / parts < duration; i++) {
    const time = (i * step) / parts;
    const hasLabel = i % parts === 0 && duration - time > least / 2;
    ticks.push(placed(element("div", { className: "tick", textContent: hasLabel ? `${rounded(time, 4)}s` : "" }), time));
  }
  byId("ticks").replaceChildren(...ticks);
}

function showMarks() {
  const marks = state.opened?.info.marks.slice(0, MOST_SHAPES_IN_ROW) ?? [];
  const flags = marks.map(({ name, time }, i) => {
    const flag = placed(element("div", { className: "mark", title: `${name} at ${rounded(time, 3)} s` }, name || "\u00a0"), time);
    flag.style.maxWidth = `${percent(marks[i + 1]?.time ?? Infinity) - percent(time)}%`;
    flag.onpointerdown = (event) => {
      event.stopPropagation();
      seek(state.opened ? frameFrom(state.opened, time) : 0);
    };
    return flag;
  });
  byId("marks").replaceChildren(...flags);
}

function showRange() {
  if (state.opened) {
    const [first, last] = loopFrames(state.opened);
    placed(byId("range"), state.opened.times[first], state.opened.times[last + 1]);
  }
  byId("range").hidden = !state.opened;
  byId("range").classList.toggle("set", state.range !== null);
}

function showPlayhead() {
  byId("playhead").style.translate = `${percent(state.time)}%`;
  scrub.ariaValueMax = String((state.opened?.info.frames ?? 1) - 1);
  scrub.ariaValueNow = String(currentFrame());
  scrub.ariaValueText = `frame ${currentFrame()}`;
}

/** @param {HTMLElement} target @param {(frame: number) => void} onFrame */
function makeDraggable(target, onFrame) {
  /** @param {PointerEvent} event */
  const drag = (event) => state.opened && onFrame(frameUnder(event, state.opened));
  target.onpointerdown = (event) => {
    if (event.button === 0) {
      event.stopPropagation();
      target.setPointerCapture(event.pointerId);
      drag(event);
    }
  };
  target.addEventListener("pointermove", (event) => target.hasPointerCapture(event.pointerId) && drag(event));
}

// ---- The rows ----

/** One pass of a `keys` or a step. @param {Motion} motion @param {number} shift @param {number} end of the node */
function motionShapes({ type, text, times }, shift, end) {
  const again = shift > 0 ? " again" : "";
  const [from, to] = [times[0] + shift, Math.min(times[times.length - 1] + shift, end)];
  if (from > end || to < 0) {
    return [];
  }
  if (type === "step") {
    return [placed(element("div", { className: `step${again}`, title: text }), from, to)];
  }
  const keys = times.map((time) => time + shift).filter((time) => time >= 0 && time <= end + 1e-6);
  return [
    placed(element("div", { className: `between${again}` }), from, to),
    ...keys.map((time) => placed(element("div", { className: `key${again}`, title: `${text} at ${rounded(time, 3)} s` }), time)),
  ];
}

/** @param {ListedNode} node @param {number} end @param {number} most shapes */
function trackShapes(node, end, most) {
  const shapes = [];
  // Lap by lap, so that running out of room leaves the end bare rather than some motions out.
  let motions = node.motions;
  for (let lap = 0; motions.length > 0 && shapes.length < most; lap++) {
    shapes.push(...motions.slice(0, most).flatMap((motion) => motionShapes(motion, lapShift(motion, lap), end)));
    motions = motions.filter((motion) => motion.period > 0 && motion.times[0] + lapShift(motion, lap + 1) < end);
  }
  const title = `exists from ${rounded(node.start, 3)} s to ${rounded(end, 3)} s`;
  return [placed(element("div", { className: "life", title }), node.start, end), ...shapes.slice(0, most)];
}

/** Laps are counted from the first that reaches the timeline, which `--frames` may start late. @param {Motion} motion @param {number} lap */
function lapShift({ times, period }, lap) {
  return period > 0 ? (lap + Math.max(0, Math.ceil(-times[times.length - 1] / period))) * period : 0;
}

/** @param {Opened} opened @param {Map<number, number>} ends the times when an edge destroys nodes, by id */
function showRows(opened, ends) {
  const nodes = opened.outline?.nodes ?? [];
  const most = Math.min(MOST_SHAPES_IN_ROW, Math.floor(MOST_SHAPES / nodes.length));
  const made = nodes.map((node) => {
    const end = Math.min(ends.get(node.id) ?? node.end ?? Infinity, opened.info.duration);
    const remark = node.name ? node.kind : node.line ? `line ${node.line}` : "";
    const label = element("div", { className: "label" }, node.name ?? node.kind, element("span", { className: "muted" }, remark));
    label.style.setProperty("--depth", String(node.depth));
    const track = element("div", { className: "track" }, ...trackShapes(node, end, most));
    track.onpointerdown = (event) => seek(frameUnder(event, opened));
    const onclick = () => update({ selection: node.id, panel: "node" });
    return element("div", { className: "row", id: `row-${node.id}`, role: "option", ariaSelected: "false", onclick }, label, track);
  });
  const { scrollTop } = rows;
  rows.replaceChildren(...made);
  rows.scrollTop = scrollTop;
  showSelectedRow();
}

function showSelectedRow() {
  const row = document.getElementById(`row-${state.selection}`);
  rows.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
  row?.setAttribute("aria-selected", "true");
  rows.setAttribute("aria-activedescendant", row?.id ?? "");
  return row;
}

async function showNodes() {
  const { opened } = state;
  const signal = nextSignal();
  const omitted = opened?.outline?.omitted ?? 0;
  byId("timeline").classList.toggle("bare", !opened?.outline?.nodes.length);
  byId("omitted").hidden = omitted === 0;
  byId("omitted").textContent = `and ${counted(omitted, "more node")}, which a click on the picture can select`;
  if (!opened) {
    rows.replaceChildren();
    return;
  }
  showRows(opened, new Map());
  const ids = opened.outline?.nodes.filter((node) => node.destroyable).map((node) => node.id) ?? [];
  if (ids.length > 0) {
    /** @type {Query} */
    const query = [...opened.query];
    ids.forEach((id) => query.push(["node", id]));
    const result = /** @type {Result & {ends?: number[]} | undefined} */ ((await ask("ends", query, { signal }))?.result);
    if (result?.ends) {
      showRows(opened, new Map(result.ends.flatMap((frame, i) => (frame > 0 ? [[ids[i], opened.times[frame]]] : []))));
    }
  }
}

/** @param {1 | -1} direction */
export function selectNextRow(direction) {
  const nodes = state.opened?.outline?.nodes ?? [];
  const at = nodes.findIndex((node) => node.id === state.selection);
  const next = at < 0 ? nodes.at(direction > 0 ? 0 : -1) : nodes[at + direction];
  if (next) {
    update({ selection: next.id, panel: "node" });
  }
}

export function startTimeline() {
  makeDraggable(scrub, seek);
  makeDraggable(byId("range-in"), (frame) => state.opened && setLoopEnd("first", Math.min(frame, loopFrames(state.opened)[1])));
  makeDraggable(byId("range-out"), (frame) => state.opened && setLoopEnd("last", Math.max(frame, loopFrames(state.opened)[0])));
  new ResizeObserver(showTicks).observe(scrub);
  follow(["opened"], showNodes);
  follow(["opened"], showTicks);
  follow(["opened"], showMarks);
  follow(["opened", "range"], showRange);
  follow(["opened", "time"], showPlayhead);
  follow(["selection"], () => showSelectedRow()?.scrollIntoView({ block: "nearest" }));
}
