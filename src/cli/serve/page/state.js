// What the parts of the page share. A part changes it through `update`, and the others `follow` it.
/** @import {DescribedNode, Diagnostic, Opened, Progress} from "./types.js" */

const TOLERANCE = 1e-6; // seconds

export const state = {
  /** @type {string[]} */
  inputs: [],
  input: 0,
  /** The values that replace the defaults of the input's parameters. @type {Map<string, string>} */
  defines: new Map(),
  /** @type {Opened?} */
  opened: null,
  /** Of the latest attempt to open the input. @type {Diagnostic[]} */
  openDiagnostics: [],
  /** Of the frames drawn since then. @type {Diagnostic[]} */
  frameDiagnostics: [],
  /** Why the server can't be reached, or "". */
  gone: "",
  /** Of a frame that is taking a while. @type {Progress?} */
  progress: null,

  /** In seconds. It is what a save keeps, since the frames may change. */
  time: 0,
  playing: false,
  speed: 1,
  repeats: true,
  /** The loop's start and end in seconds; null for the whole. @type {[number, number]?} */
  range: null,

  /** The selected node's id, or -1. */
  selection: -1,
  /** That node, in the frame that shows. @type {DescribedNode?} */
  node: null,
  /** @type {"node" | "params" | "export"} */
  panel: "node",
};

/** @typedef {typeof state} State */

/** @type {{keys: (keyof State)[], listener: () => void}[]} */
const followers = [];

/** @param {(keyof State)[]} keys @param {() => void} listener called when any of them changes */
export function follow(keys, listener) {
  followers.push({ keys, listener });
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const changed = /** @type {(keyof State)[]} */ (Object.keys(changes)).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const { keys, listener } of followers) {
    if (keys.some((key) => changed.includes(key))) {
      listener();
    }
  }
}

/** The frame that shows at a time. @param {Opened} opened @param {number} time */
export function frameAt({ times }, time) {
  let low = 0;
  let high = times.length - 2;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time + TOLERANCE) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/** The first frame from a time on, which is the first to show what happens then. @param {Opened} opened @param {number} time */
export function frameFrom(opened, time) {
  const frame = frameAt(opened, time);
  return Math.min(opened.times[frame] < time - TOLERANCE ? frame + 1 : frame, opened.info.frames - 1);
}

/** The first and the last frame of the loop. @param {Opened} opened */
export function loopFrames(opened) {
  const [start, end] = state.range ?? [0, Infinity];
  const first = frameAt(opened, start);
  return [first, Math.max(first, frameAt(opened, end - 2 * TOLERANCE))];
}
