// Small helpers for the document. Strings only ever become text nodes, so a scene's text stays text.

const TOAST_MILLISECONDS = 1500;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 */
export function typedById(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) {
    throw new Error(`the page has no ${type.name} #${id}`);
  }
  return found;
}

/** @param {string} id */
export function byId(id) {
  return typedById(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  made.append(...children);
  return made;
}

/** A symbol of index.html. @param {string} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.appendChild(document.createElementNS(namespace, "use")).setAttribute("href", `#i-${name}`);
  return svg;
}

/** Leaves an element alone if it has that text, so a selection in it lasts. @param {Element} target @param {string} text */
export function setText(target, text) {
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** Without trailing zeros. @param {number} value @param {number} decimals */
export function rounded(value, decimals) {
  return String(Number(value.toFixed(decimals)) + 0);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

let toastTimer = 0;

/** @param {string} text */
export async function copy(text) {
  const toast = byId("toast");
  toast.textContent = await navigator.clipboard.writeText(text).then(
    () => `Copied ${text}`,
    () => "The browser didn't allow copying",
  );
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => toast.replaceChildren(), TOAST_MILLISECONDS);
}
