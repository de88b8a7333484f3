// The list of inputs, and the watch that opens the chosen one again after each save.
/** @import {Info, ListedNode, Opened, Query, WatchResult} from "./types.js" */
import { byId, element } from "./dom.js";
import { Refusal, latestOnly, request } from "./server.js";
import { follow, state, update } from "./state.js";

const RETRY_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 500; // with an open that newer parameters have overtaken

const nextSignal = latestOnly();
/** What each input had when it was last chosen. @type {Map<string, string>[]} */
let definesOfInputs = [];
let waitingSince = 0;
let isOvertaken = false;

/** @param {string[]} defines each NAME=VALUE */
function definesByName(defines) {
  return new Map(defines.map((define) => [define.split("=")[0], define.slice(define.indexOf("=") + 1)]));
}

/** @param {Info} info */
function frameTimes({ frames, fps, delays, duration }) {
  const times = new Float64Array(frames + 1);
  for (let i = 1; i < frames; i++) {
    times[i] = fps ? i / fps : times[i - 1] + (delays?.[i - 1] ?? 0);
  }
  times[frames] = duration;
  return times;
}

/** An edit may renumber the nodes, so a named one is found again by its name. @param {Opened} opened */
function selectionIn(opened) {
  const before = state.opened?.outline?.nodes ?? [];
  const selected = before.find((node) => node.id === state.selection);
  if (!opened.outline || opened.input !== state.opened?.input) {
    return -1;
  }
  if (!selected?.name) {
    return state.selection;
  }
  /** @param {ListedNode[]} nodes */
  const namesakes = (nodes) => nodes.filter((node) => node.name === selected.name);
  return namesakes(opened.outline.nodes)[namesakes(before).indexOf(selected)]?.id ?? -1;
}

/** @param {WatchResult} result @param {Query} query */
function takeResult(result, query) {
  const shared = { openDiagnostics: result.diagnostics, gone: "" };
  if (!result.ok) {
    update(shared);
    return;
  }
  /** @type {Opened} */
  const opened = {
    input: state.input,
    info: result.info,
    outline: result.outline,
    query: [...query, ["revision", result.revision]],
    times: frameTimes(result.info),
  };
  // Coming back to a hidden tab gives the same result again.
  const isSame = String(opened.query) === String(state.opened?.query);
  update(isSame ? shared : { ...shared, opened, frameDiagnostics: [], selection: selectionIn(opened) });
}

/** @param {unknown} error */
function reportLoss(error) {
  if (error instanceof Refusal && error.status !== 403) {
    const text = `error: the server refused the parameters: ${error.message}`;
    update({ openDiagnostics: [{ severity: "error", message: text, text }] });
  } else if (error instanceof Refusal) {
    update({ playing: false, gone: "The server has been started again. Open the new address that it printed." });
  } else {
    update({ playing: false, gone: "The server is gone. Run animc serve again, and open the address that it prints." });
  }
}

async function watch() {
  const signal = nextSignal();
  isOvertaken = false;
  // A browser opens only six connections to a server, and hidden tabs would use them up.
  if (document.hidden) {
    waitingSince = 0;
    return;
  }
  /** @type {Query} */
  const query = [["input", state.input]];
  state.defines.forEach((value, name) => query.push(["define", `${name}=${value}`]));
  waitingSince = performance.now();
  try {
    const answer = await request("watch", query, signal);
    while (!signal.aborted) {
      const result = /** @type {WatchResult} */ (await answer.result());
      if (!signal.aborted) {
        waitingSince = 0;
        takeResult(result, query);
      }
      if (isOvertaken && !signal.aborted) {
        watch();
      }
    }
  } catch (error) {
    if (!signal.aborted) {
      waitingSince = 0;
      reportLoss(error);
      setTimeout(() => signal.aborted || watch(), RETRY_MILLISECONDS);
    }
  }
}

/** While a slider is dragged, each open is let finish, so that the picture keeps moving. */
function watchWithNewDefines() {
  definesOfInputs[state.input] = state.defines;
  if (!waitingSince || performance.now() - waitingSince > PATIENCE_MILLISECONDS) {
    watch();
  } else {
    isOvertaken = true;
  }
}

/** @param {number} index wraps around */
export function chooseInput(index) {
  const input = (index + state.inputs.length) % state.inputs.length;
  const name = state.inputs[input];
  [...byId("inputs").children].forEach((button, i) => button.setAttribute("aria-current", String(i === input)));
  byId("inputs").children[input].scrollIntoView({ block: "nearest", inline: "nearest" });
  byId("title").textContent = name;
  document.title = `${name} · animc`;
  history.replaceState(null, "", input > 0 ? `#${input}` : location.pathname);
  if (definesOfInputs[input] !== state.defines) {
    waitingSince = 0;
    update({
      input,
      defines: definesOfInputs[input],
      opened: null,
      openDiagnostics: [],
      frameDiagnostics: [],
      time: 0,
      range: null,
      selection: -1,
      node: null,
    });
  }
}

/** @param {string[]} inputs @param {string[]} defines of the command line */
export function startInputs(inputs, defines) {
  definesOfInputs = inputs.map(() => definesByName(defines));
  const names = inputs.map((path) => path.match(/[^/]+\/*$/)?.[0] ?? path);
  const areDistinct = new Set(names).size === names.length;
  byId("inputs").hidden = inputs.length < 2;
  byId("inputs").append(
    ...inputs.map((path, i) => element("button", { title: path, onclick: () => chooseInput(i) }, areDistinct ? names[i] : path)),
  );
  follow(["defines"], watchWithNewDefines);
  document.addEventListener("visibilitychange", watch);
  update({ inputs });
  const linked = Number(location.hash.slice(1));
  chooseInput(inputs[linked] === undefined ? 0 : linked);
}
