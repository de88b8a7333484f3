// The export panel. While it is open, the server makes the real file again after each change.
/** @import {Diagnostic, ExportResult, Format, Opened, Query} from "./types.js" */
import { byId, copy, counted, element, rounded, setText, typedById } from "./dom.js";
import { ask, latestOnly } from "./server.js";
import { follow, loopFrames, state } from "./state.js";

const DELAY_MILLISECONDS = 250; // lets a save show first, and typing finish

const form = typedById("export-form", HTMLFormElement);
const image = typedById("export-image", HTMLImageElement);
const download = typedById("download", HTMLAnchorElement);
const progress = typedById("export-progress", HTMLProgressElement);
const nextSignal = latestOnly();
/** @type {Format[]} */
let formats = [];
/** The query of the file that shows or is being made. */
let asked = "";
/** `--frames` counts in the input's own time, so the loop range can be exported only if that is the timeline's. */
let takesRange = true;

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

function chosenFormat() {
  return formats.find(({ name }) => name === field("format").value) ?? formats[0];
}

/** @param {Opened} opened */
function exportQuery(opened) {
  const names = ["format", "width", "fps", "max-size", ...(chosenFormat().quality ? ["quality"] : [])];
  /** @type {Query} */
  const query = [...opened.query];
  for (const name of names.filter((each) => field(each).value.trim())) {
    query.push([name, field(name).value.trim()]);
  }
  if (state.range && field("range").checked && !byId("range-field").hidden) {
    // As times, since another rate numbers the frames differently.
    query.push(["frames", loopFrames(opened).map((frame) => `${rounded(opened.times[frame], 9)}s`).join(":")]);
  }
  return query;
}

/** @param {number} bytes */
function sizeText(bytes) {
  return bytes < 1024 ? `${bytes} B` : bytes < 1024 ** 2 ? `${rounded(bytes / 1024, 1)} KB` : `${rounded(bytes / 1024 ** 2, 2)} MB`;
}

/** @param {Diagnostic} diagnostic */
function note({ severity, message, text }) {
  const hints = text.split("\n").filter((line) => line.startsWith("  hint: "));
  const parts = [message, ...hints].join("\n").split("`");
  return element("p", { className: severity }, ...parts.map((part, i) => (i % 2 ? element("code", {}, part) : part)));
}

/** @param {ExportResult} result @param {Blob} file */
function showResult(result, file) {
  URL.revokeObjectURL(image.src);
  byId("enlarge").hidden = !result.ok;
  byId("export-notes").replaceChildren(...result.diagnostics.map(note));
  setText(byId("command"), result.command ?? "");
  setText(byId("export-size"), result.ok ? sizeText(file.size) : "No file");
  setText(byId("export-facts"), "");
  if (result.ok) {
    const length = `${counted(result.frames, "frame")} · ${rounded(result.seconds, 2)} s`;
    image.onload = () => setText(byId("export-facts"), `${image.naturalWidth}×${image.naturalHeight} · ${length}`);
    image.src = download.href = URL.createObjectURL(file);
    download.download = result.name ?? "";
    byId("export-size").title = counted(file.size, "byte");
  }
}

async function refresh() {
  const { opened } = state;
  byId("quality-field").hidden = !chosenFormat().quality;
  byId("range-field").hidden = !state.range || !takesRange;
  field("width").placeholder = String(opened?.info.width ?? "");
  field("fps").placeholder = opened?.info.fps ? `${rounded(opened.info.fps, 2)} fps` : "its own";
  const query = opened && state.panel === "export" ? exportQuery(opened) : null;
  const isBusy = byId("export-result").ariaBusy === "true";
  if (query ? String(query) === asked : !isBusy && opened) {
    return;
  }
  const signal = nextSignal();
  asked = String(query);
  byId("export-result").ariaBusy = "true";
  byId("export-result").hidden = !opened;
  download.removeAttribute("href");
  progress.removeAttribute("value");
  await new Promise((resolve) => setTimeout(resolve, DELAY_MILLISECONDS));
  if (!query) {
    return;
  }
  const { type } = chosenFormat();
  const answer = await ask("export", query, { signal, onProgress: ({ done, total }) => (progress.value = done / (total || 1)) });
  if (!signal.aborted) {
    const lost = { ok: false, diagnostics: [], frames: 0, seconds: 0 };
    asked = answer ? asked : "";
    byId("export-result").ariaBusy = "false";
    showResult(/** @type {ExportResult} */ (answer?.result ?? lost), new Blob(answer?.pieces, { type }));
  }
}

/** @param {Format[]} offered @param {string[]} flags of the command line */
export function startExport(offered, flags) {
  formats = offered;
  takesRange = !flags.some((flag) => ["frames", "max-idle", "speed", "reverse", "bounce"].includes(flag));
  field("format").append(...formats.map(({ title, name }) => new Option(title, name)));
  form.oninput = refresh;
  form.onsubmit = (event) => event.preventDefault();
  byId("copy-command").onclick = () => copy(byId("command").textContent ?? "");
  byId("enlarge").onclick = () => {
    typedById("enlarged-image", HTMLImageElement).src = image.src;
    setText(byId("enlarged-name"), download.download);
    typedById("enlarged", HTMLDialogElement).showModal();
  };
  follow(["opened", "panel", "range", "gone"], refresh);
}
