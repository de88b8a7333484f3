// The tabs of the side panel, and the choice of light or dark.
import { byId } from "./dom.js";
import { follow, state, update } from "./state.js";

const PANELS = /** @type {const} */ (["node", "params", "export"]);

/** With the focus on its tab, so that Tab goes on into it. @param {typeof state.panel} panel */
export function openPanel(panel) {
  update({ panel });
  byId(`${panel}-tab`).focus();
}

function showPanel() {
  for (const panel of PANELS) {
    const isOpen = panel === state.panel;
    Object.assign(byId(`${panel}-tab`), { ariaSelected: String(isOpen), tabIndex: isOpen ? 0 : -1 });
    byId(`${panel}-panel`).hidden = !isOpen;
  }
}

/** It follows the system until this is called. */
export function toggleTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  sessionStorage.setItem("theme", dataset.theme);
}

export function startPanels() {
  PANELS.forEach((panel, i) => {
    const tab = byId(`${panel}-tab`);
    tab.onclick = () => update({ panel });
    tab.onkeydown = (event) => {
      if (event.key === "ArrowLeft" || event.key === "ArrowRight") {
        event.preventDefault();
        openPanel(PANELS[(i + (event.key === "ArrowRight" ? 1 : PANELS.length - 1)) % PANELS.length]);
      }
    };
  });
  byId("theme").onclick = toggleTheme;
  document.documentElement.dataset.theme = sessionStorage.getItem("theme") ?? "";
  follow(["panel"], showPanel);
  showPanel();
}
