// Fetches the frames and puts them on the canvas, one request at a time and each when it is due.
/** @import {Diagnostic, FrameResult, Opened, Query} from "./types.js" */
import { byId, clamp, setText, typedById } from "./dom.js";
import { ask, latestOnly } from "./server.js";
import { follow, frameAt, loopFrames, state, update } from "./state.js";

// In milliseconds.
const GRACE_PERIOD = 250; // an unwanted frame may take this long, so that scrubbing shows something
const EARLY = 6; // a frame may show this much before its time, rather than a whole refresh after it
const SHORTEST_SHOWING = 8; // no screen shows frames faster
const GLIDE = 60; // the playhead moves within a frame that lasts longer; each move costs a redraw of the page
const LONGEST_NAP = 16; // so that a seek is noticed
const PACE_PERIOD = 1000;

const canvas = typedById("canvas", HTMLCanvasElement);
const nextSignal = latestOnly();
/** The server's name for what the canvas holds. It then sends only what differs. */
let picture = 0;
/** Raised by all that changes which frame is wanted, or when. */
let generation = 0;
let isRunning = false;
let isAdvancing = false;
let graceTimer = 0;
const pace = { since: 0, shown: 0, skipped: 0 };

/** @param {Opened} opened @param {number} frame */
async function fetchFrame(opened, frame) {
  /** @type {Query} */
  const query = [...opened.query, ["frame", frame], ["picture", picture]];
  if (state.selection >= 0) {
    query.push(["node", state.selection]);
  }
  clearTimeout(graceTimer);
  graceTimer = 0;
  const answer = await ask("frame", query, { signal: nextSignal(), onProgress: (progress) => update({ progress }) });
  update({ progress: null });
  return answer && { result: /** @type {FrameResult} */ (answer.result), pieces: answer.pieces, opened, frame };
}

/** Errors belong to one frame, but a warning is given only once. @param {Diagnostic[]} diagnostics */
function noteDiagnostics(diagnostics) {
  const kept = state.frameDiagnostics.filter(({ severity }) => severity !== "error");
  const added = diagnostics.filter(({ text }) => !kept.some((other) => other.text === text));
  if (added.length > 0 || kept.length < state.frameDiagnostics.length) {
    update({ frameDiagnostics: [...kept, ...added] });
  }
}

/** @param {NonNullable<Awaited<ReturnType<typeof fetchFrame>>>} fetched */
function show({ result, pieces, opened, frame }) {
  if (opened.input !== state.opened?.input) {
    return;
  }
  if (opened === state.opened) {
    noteDiagnostics(result.diagnostics);
  }
  if (!result.ok) {
    return;
  }
  const [left, top, width, height] = result.area;
  if (canvas.width !== opened.info.width || canvas.height !== opened.info.height) {
    canvas.width = opened.info.width;
    canvas.height = opened.info.height;
  }
  if (width > 0) {
    const image = new ImageData(width, height);
    let offset = 0;
    for (const piece of pieces) {
      image.data.set(piece, offset);
      offset += piece.length;
    }
    canvas.getContext("2d")?.putImageData(image, left, top);
  }
  picture = result.picture;
  canvas.dataset.frame = String(frame);
  byId("picture").hidden = false;
  update({ node: result.node?.id === state.selection ? result.node : null });
}

/** Says so when the frames come too slowly. @param {number} skipped before the frame that was just shown */
function notePace(skipped) {
  pace.shown++;
  pace.skipped += skipped;
  const elapsed = performance.now() - pace.since;
  if (elapsed >= PACE_PERIOD) {
    const rate = (pace.shown * 1000) / elapsed;
    setText(byId("dropping"), pace.skipped > pace.shown / 5 ? `showing ${rate.toFixed(rate < 3 ? 1 : 0)} fps` : "");
    Object.assign(pace, { since: performance.now(), shown: 0, skipped: 0 });
  }
}

/** Moves the playhead without that counting as a seek. @param {number} time */
function advanceTo(time) {
  isAdvancing = true;
  update({ time });
  isAdvancing = false;
}

/**
 * Plays on from the frame that shows, until something changes. Frames that would be late are skipped.
 * @param {Opened} opened
 */
async function play(opened) {
  const started = generation;
  const [first, last] = loopFrames(opened);
  const { times } = opened;
  /** In milliseconds. @param {number} frame */
  const length = (frame) => (Math.max(times[frame + 1] - times[frame], 0.001) * 1000) / state.speed;
  let frame = frameAt(opened, state.time);
  let due = performance.now() - clamp(((state.time - times[frame]) * 1000) / state.speed, 0, length(frame));
  let latency = 0;
  Object.assign(pace, { since: performance.now(), shown: 0, skipped: 0 });

  while (generation === started) {
    const [shown, shownDue, asked] = [frame, due, performance.now()];
    if (frame === last && !state.repeats) {
      update({ playing: false });
      return;
    }
    if (frame === first && frame === last) {
      return; // no other frame will ever be due
    }
    // After a long stop, as in a hidden tab, there is nothing to catch up with.
    due = Math.max(due, asked - length(frame) - latency - PACE_PERIOD);
    let steps = 0;
    do {
      due += length(frame);
      frame = frame >= last || frame < first ? first : frame + 1;
      steps++;
    } while (due + length(frame) < asked + Math.max(latency, SHORTEST_SHOWING) && (state.repeats || frame !== last));

    const fetched = await fetchFrame(opened, frame);
    latency = (latency + performance.now() - asked) / 2;
    while (generation === started && performance.now() < due - EARLY) {
      if (length(shown) > GLIDE) {
        const within = ((performance.now() - shownDue) * state.speed) / 1000;
        advanceTo(clamp(times[shown] + within, times[shown], times[shown + 1] - 1e-4));
        await new Promise(requestAnimationFrame);
      } else {
        const nap = Math.min(Math.ceil(due - EARLY - performance.now()), LONGEST_NAP);
        await new Promise((resolve) => setTimeout(resolve, nap));
      }
    }
    if (generation !== started) {
      return;
    }
    if (fetched) {
      advanceTo(times[frame]);
      show(fetched);
      notePace(steps - 1);
    }
    if (!fetched?.result.ok) {
      update({ playing: false });
    } else if (document.hidden) {
      await new Promise(requestAnimationFrame);
    }
  }
}

async function run() {
  isRunning = true;
  for (let done = -1; done !== generation && state.opened; ) {
    const { opened } = state;
    done = generation;
    const fetched = await fetchFrame(opened, frameAt(opened, state.time));
    if (fetched) {
      show(fetched);
    }
    if (fetched?.result.ok && state.playing && done === generation) {
      await play(opened);
    }
  }
  setText(byId("dropping"), "");
  isRunning = false;
}

function restart() {
  if (isAdvancing) {
    return;
  }
  generation++;
  if (!isRunning) {
    run();
  } else if (!graceTimer) {
    graceTimer = window.setTimeout(nextSignal, GRACE_PERIOD);
  }
}

export function startPlayer() {
  follow(["opened", "time", "playing", "speed", "repeats", "range", "selection", "gone"], restart);
  follow(["opened"], () => (byId("picture").hidden ||= !state.opened));
}
