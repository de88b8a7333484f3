// The picture's zoom and backdrop, the pointer on it, and the selected node's box and path over it.
/** @import {Area, PathResult, Point, Result} from "./types.js" */
import { byId, clamp, copy, rounded, setText, typedById } from "./dom.js";
import { ask, latestOnly } from "./server.js";
import { follow, state, update } from "./state.js";
import { currentFrame } from "./transport.js";

const ZOOMS = [1 / 8, 1 / 4, 1 / 3, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const PADDING = 16; // of #stage, in pixels
const DRAG_PIXELS = 4; // a press that moves further pans, rather than selects
const WHEEL_PER_ZOOM = 40;
const MOST_DOTS = 400;
const JUMP = 0.5; // of the view: a node that moves further in one frame has wrapped, and leaves no line

const stage = byId("stage");
const picture = byId("picture");
const nextPathSignal = latestOnly();
const nextFindSignal = latestOnly();
/** The screen's pixels across one of the picture's; null fits the stage. @type {number?} */
let zoom = null;
/** In the scene's units. @type {Point?} */
let pointer = null;

/** The part of the scene that the picture shows. A reel's units are its pixels. @returns {Area} */
function view() {
  return state.opened?.outline?.view ?? [0, 0, state.opened?.info.width ?? 1, state.opened?.info.height ?? 1];
}

// ---- Zoom ----

/** It enlarges by whole factors only, so that all pixels are the same size. */
function zoomInForce() {
  const { width = 1, height = 1 } = state.opened?.info ?? {};
  const room = Math.min((stage.offsetWidth - 2 * PADDING) / width, (stage.offsetHeight - 2 * PADDING) / height);
  const fitting = Math.max(room * devicePixelRatio, 0.01);
  return zoom ?? (fitting < 1 ? fitting : Math.floor(fitting));
}

function showZoom() {
  const { width = 0, height = 0 } = state.opened?.info ?? {};
  const factor = zoomInForce();
  picture.style.width = `${Math.floor(width * factor) / devicePixelRatio}px`;
  picture.style.height = `${Math.floor(height * factor) / devicePixelRatio}px`;
  picture.classList.toggle("crisp", factor >= 1);
  setText(byId("zoom"), state.opened ? `${zoom === null ? "Fit · " : ""}${Math.round(factor * 100)}%` : "Fit");
}

/** @param {number?} factor @param {Point} [around] the place in the window that stays still */
export function setZoom(factor, around) {
  const room = stage.getBoundingClientRect();
  const [x, y] = around ?? [room.left + room.width / 2, room.top + room.height / 2];
  const before = picture.getBoundingClientRect();
  zoom = factor;
  showZoom();
  const after = picture.getBoundingClientRect();
  stage.scrollLeft += after.left + ((x - before.left) / before.width) * after.width - x;
  stage.scrollTop += after.top + ((y - before.top) / before.height) * after.height - y;
}

/** @param {number} direction @param {Point} [around] */
export function stepZoom(direction, around) {
  const ahead = ZOOMS.filter((factor) => (factor - zoomInForce()) * direction > 0);
  setZoom(ahead.at(direction > 0 ? 0 : -1) ?? zoom, around);
}

export function nextBackdrop() {
  const choices = [...byId("backdrops").querySelectorAll("input")];
  choices[(choices.findIndex((choice) => choice.checked) + 1) % choices.length].click();
}

// ---- Marks on the picture ----

/** @param {string} id @param {string} data */
function setPath(id, data) {
  typedById(id, SVGPathElement).setAttribute("d", data);
  document.getElementById(`${id}-edge`)?.setAttribute("d", data);
}

/** @param {Point[]} points */
function dots(points) {
  return points.map((point) => `M${point}h0`).join("");
}

function showBox() {
  const box = state.node?.box ?? [];
  setPath("box", box.length > 0 ? `M${box.join("L")}Z` : "");
  setPath("box-corners", dots(box));
}

/** @param {(Point | null)[]} points */
function showTrail(points) {
  const [, , width, height] = view();
  const moves = new Set(points.filter(Boolean).map(String)).size > 1;
  const pieces = points.map((point, i) => {
    const before = points[i - 1];
    if (!point || !moves) {
      return "";
    }
    const isJoined = before && Math.abs(point[0] - before[0]) < JUMP * width && Math.abs(point[1] - before[1]) < JUMP * height;
    return `${isJoined ? "L" : "M"}${point}`;
  });
  setPath("trail", pieces.join(""));
  setPath("trail-dots", moves && points.length <= MOST_DOTS ? dots(points.filter((point) => point !== null)) : "");
}

async function fetchTrail() {
  const signal = nextPathSignal();
  showTrail([]);
  if (state.opened && state.selection >= 0) {
    const answer = await ask("path", [...state.opened.query, ["node", state.selection]], { signal });
    if (answer) {
      showTrail(/** @type {PathResult} */ (answer.result).points ?? []);
    }
  }
}

// ---- The pointer ----

/** With as many decimals as a pixel on the screen can tell apart, up to two. */
function pointerText() {
  const pixelsInUnit = picture.clientWidth / view()[2];
  const decimals = pixelsInUnit >= 100 ? 2 : pixelsInUnit >= 4 ? 1 : 0;
  return pointer ? `(${pointer.map((part) => rounded(part, decimals)).join(", ")})` : "";
}

/** @param {Point?} point */
function movePointer(point) {
  const [left, top, width, height] = view();
  pointer = point && [clamp(point[0], left, left + width), clamp(point[1], top, top + height)];
  byId("pointer").hidden = !pointer;
  setText(byId("coordinates"), pointerText());
  setPath("crosshair", pointer ? `M${left} ${pointer[1]}h${width}M${pointer[0]} ${top}v${height}` : "");
}

export function copyPointer() {
  if (pointer) {
    copy(pointerText());
  }
}

async function selectUnderPointer() {
  if (pointer && state.opened?.outline) {
    const [x, y] = pointer;
    const answer = await ask("find", [...state.opened.query, ["frame", currentFrame()], ["x", x], ["y", y]], { signal: nextFindSignal() });
    const result = /** @type {Result & {id: number} | undefined} */ (answer?.result);
    if (result?.ok) {
      update({ selection: result.id, panel: result.id >= 0 ? "node" : state.panel });
    }
  }
}

/** @param {PointerEvent} event */
function followMouse(event) {
  const [left, top, width, height] = view();
  const box = picture.getBoundingClientRect();
  movePointer([left + ((event.clientX - box.left) / box.width) * width, top + ((event.clientY - box.top) / box.height) * height]);
}

/** @param {KeyboardEvent} event */
function moveCrosshair(event) {
  /** @type {Record<string, Point | undefined>} */
  const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const direction = directions[event.key];
  const step = event.shiftKey ? 10 : 1;
  if (event.altKey || event.ctrlKey || event.metaKey) {
    return;
  }
  if (direction && pointer) {
    movePointer([pointer[0] + direction[0] * step, pointer[1] + direction[1] * step]);
    event.preventDefault();
  } else if (event.key === "Enter") {
    selectUnderPointer();
  }
}

function startPointer() {
  /** @type {Point} */
  let pressed = [0, 0];
  let isPanning = false;
  picture.onpointerdown = (event) => {
    if (event.button === 0) {
      picture.setPointerCapture(event.pointerId);
      pressed = [event.clientX, event.clientY];
      isPanning = false;
    }
  };
  // A click leaves the arrow keys stepping frames, so it gives no focus.
  picture.onmousedown = (event) => {
    event.preventDefault();
    /** @type {HTMLElement?} */ (document.activeElement)?.blur();
  };
  picture.onpointermove = (event) => {
    if (picture.hasPointerCapture(event.pointerId)) {
      isPanning ||= Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) > DRAG_PIXELS;
      if (isPanning) {
        stage.scrollBy(pressed[0] - event.clientX, pressed[1] - event.clientY);
        pressed = [event.clientX, event.clientY];
      }
    }
    followMouse(event);
  };
  picture.onpointerup = (event) => {
    if (event.button === 0 && !isPanning) {
      followMouse(event);
      selectUnderPointer();
    }
  };
  picture.onfocus = () => {
    const [left, top, width, height] = view();
    const [x, y] = pointer ?? [left + width / 2, top + height / 2];
    movePointer([Math.round(x), Math.round(y)]);
  };
  picture.onkeydown = moveCrosshair;
  byId("pointer").onclick = copyPointer;
}

export function startStage() {
  let wheeled = 0;
  stage.onwheel = (event) => {
    if (event.ctrlKey || event.metaKey) {
      event.preventDefault();
      wheeled += event.deltaY;
      if (Math.abs(wheeled) >= WHEEL_PER_ZOOM) {
        stepZoom(-Math.sign(wheeled), [event.clientX, event.clientY]);
        wheeled = 0;
      }
    }
  };
  byId("zoom-out").onclick = () => stepZoom(-1);
  byId("zoom-in").onclick = () => stepZoom(1);
  byId("zoom").onclick = () => setZoom(zoom === null ? 1 : null);
  for (const choice of byId("backdrops").querySelectorAll("input")) {
    choice.onchange = () => (document.body.dataset.backdrop = choice.value);
  }
  startPointer();
  new ResizeObserver(showZoom).observe(stage, { box: "border-box" });
  follow(["input"], () => {
    zoom = null;
    movePointer(null);
  });
  follow(["opened"], () => picture.querySelectorAll(".overlay").forEach((layer) => layer.setAttribute("viewBox", view().join(" "))));
  follow(["opened"], showZoom);
  follow(["opened", "selection"], fetchTrail);
  follow(["node"], showBox);
}
