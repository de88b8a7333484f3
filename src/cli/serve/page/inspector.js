// The panel of the selected node.
/** @import {DescribedNode} from "./types.js" */
import { byId, copy, element, rounded, setText } from "./dom.js";
import { follow, state, update } from "./state.js";

/** Names what was built, so that the buttons last from frame to frame. */
let builtFor = "";

/** Shortens the numbers of a value, but not those within its strings. @param {string} value */
function brief(value) {
  return value.replace(/"(?:\\.|[^"\\])*"?|-?\d+\.\d{3,}(?![\de])/g, (part) =>
    part.startsWith('"') ? part : rounded(Number(part), Math.abs(Number(part)) < 1 ? 3 : 2),
  );
}

/** @param {DescribedNode} node */
function placeOf({ file, line, column }) {
  return file ? `${file}:${line}:${column}` : "";
}

/** @param {DescribedNode} node */
function build(node) {
  const above = node.ancestors.map(({ id, name, kind }) =>
    element("button", { className: "quiet", title: "Select this ancestor", onclick: () => update({ selection: id }) }, name ?? kind),
  );
  byId("ancestors").replaceChildren(...above.reverse());
  byId("properties").replaceChildren(
    ...node.properties.flatMap(({ name }) => [element("dt", {}, name), element("dd", { className: "mono" })]),
  );
  setText(byId("node-name"), node.name ?? node.kind);
  setText(byId("node-kind"), node.name ? node.kind : "");
  setText(byId("place"), placeOf(node).replace(/.*\//, ""));
  byId("copy-place").onclick = () => copy(placeOf(node));
  byId("copy-place").hidden = byId("excerpt").hidden = !node.file;
  const indent = node.excerpt.match(/^ */)?.[0] ?? "";
  setText(byId("excerpt"), node.excerpt.replaceAll(`\n${indent}`, "\n").trimStart());
}

function showNode() {
  const { node, opened } = state;
  byId("node").hidden = !node;
  byId("no-node").hidden = Boolean(node) || !opened;
  setText(
    byId("no-node"),
    opened?.outline
      ? "Click the picture or a row of the timeline to inspect a node."
      : "There are no nodes to inspect in a reel, or in a scene whose time is edited.",
  );
  if (!node) {
    return;
  }
  const shape = JSON.stringify({ ...node, box: null, properties: node.properties.map(({ name }) => name) });
  if (shape !== builtFor) {
    builtFor = shape;
    build(node);
  }
  byId("absent").hidden = node.exists;
  byId("properties").querySelectorAll("dd").forEach((cell, i) => {
    const { value } = node.properties[i];
    const isColour = /^#[\da-f]{6,8}$/.test(value);
    setText(cell, brief(value));
    cell.title = value;
    cell.classList.toggle("colour", isColour);
    cell.style.setProperty("--swatch", isColour ? value : null);
  });
}

export function selectParent() {
  const parent = state.node?.ancestors[0];
  if (parent) {
    update({ selection: parent.id });
  }
}

export function startInspector() {
  byId("deselect").onclick = () => update({ selection: -1 });
  follow(["node", "opened"], showNode);
}
