// Playing, stepping and looping, and the bar with their buttons.
import { byId, clamp, icon, rounded, setText, typedById } from "./dom.js";
import { follow, frameAt, frameFrom, loopFrames, state, update } from "./state.js";

const frameField = typedById("frame", HTMLInputElement);
const speedMenu = typedById("speed", HTMLSelectElement);

export function currentFrame() {
  return state.opened ? frameAt(state.opened, state.time) : 0;
}

/** @param {number} frame is clamped */
export function seek(frame) {
  if (state.opened) {
    update({ playing: false, time: state.opened.times[clamp(frame, 0, state.opened.info.frames - 1)] });
  }
}

/** @param {number} seconds */
export function jump(seconds) {
  if (state.opened) {
    const frame = frameAt(state.opened, state.time + seconds);
    seek(frame === currentFrame() ? frame + Math.sign(seconds) : frame);
  }
}

/** With no mark that way, it goes to the end. @param {1 | -1} direction */
export function jumpToMark(direction) {
  const { opened } = state;
  if (opened) {
    const frames = opened.info.marks.map(({ time }) => frameFrom(opened, time));
    const ahead = frames.filter((frame) => (frame - currentFrame()) * direction > 0);
    seek(ahead.at(direction > 0 ? 0 : -1) ?? direction * Infinity);
  }
}

export function togglePlaying() {
  if (state.playing) {
    seek(currentFrame());
  } else if (state.opened) {
    const [first, last] = loopFrames(state.opened);
    const isOver = currentFrame() === last && !state.repeats;
    update({ playing: true, time: isOver ? state.opened.times[first] : state.time });
  }
}

/** Moves one end of the loop. If it passes the other, that is reset. @param {"first" | "last"} end @param {number} frame */
export function setLoopEnd(end, frame) {
  if (state.opened) {
    const { times, info } = state.opened;
    let [first, last] = loopFrames(state.opened);
    [first, last] = end === "first" ? [frame, last < frame ? info.frames - 1 : last] : [first > frame ? 0 : first, frame];
    update({ range: first === 0 && last === info.frames - 1 ? null : [times[first], times[last + 1]] });
  }
}

/** @param {1 | -1} direction */
export function changeSpeed(direction) {
  speedMenu.selectedIndex = clamp(speedMenu.selectedIndex + direction, 0, speedMenu.length - 1);
  update({ speed: Number(speedMenu.value) });
}

function showPosition() {
  const { opened } = state;
  setText(byId("time"), opened ? opened.times[currentFrame()].toFixed(2) : "");
  setText(byId("duration"), opened ? `/ ${opened.info.duration.toFixed(2)} s` : "");
  if (document.activeElement !== frameField) {
    frameField.value = String(currentFrame());
  }
}

function showModes() {
  byId("play").replaceChildren(icon(state.playing ? "pause" : "play"));
  byId("play").ariaLabel = state.playing ? "Pause" : "Play";
  byId("repeat").ariaPressed = String(state.repeats);
  byId("clear-range").hidden = !state.range;
  setText(byId("range-text"), state.range ? `Loop ${state.range.map((time) => rounded(time, 2)).join("–")} s` : "");
}

export function startTransport() {
  byId("first").onclick = () => seek(0);
  byId("back").onclick = () => seek(currentFrame() - 1);
  byId("play").onclick = togglePlaying;
  byId("next").onclick = () => seek(currentFrame() + 1);
  byId("last").onclick = () => seek(Infinity);
  byId("set-in").onclick = () => setLoopEnd("first", currentFrame());
  byId("set-out").onclick = () => setLoopEnd("last", currentFrame());
  byId("clear-range").onclick = () => update({ range: null });
  byId("repeat").onclick = () => update({ repeats: !state.repeats });
  speedMenu.onchange = () => update({ speed: Number(speedMenu.value) });
  frameField.onchange = () => {
    seek(/^\s*\d+\s*$/.test(frameField.value) ? Number(frameField.value) : currentFrame());
    frameField.value = String(currentFrame());
  };
  frameField.onblur = showPosition;
  follow(["time", "opened"], showPosition);
  follow(["playing", "repeats", "range"], showModes);
}
