// Starts each part of the page, and then opens the first input.
/** @import {InputsResult} from "./types.js" */
import { startExport } from "./export.js";
import { startInputs } from "./inputs.js";
import { startInspector } from "./inspector.js";
import { startKeys } from "./keys.js";
import { startPanels } from "./panels.js";
import { startParams } from "./params.js";
import { startPlayer } from "./player.js";
import { ask } from "./server.js";
import { startStage } from "./stage.js";
import { update } from "./state.js";
import { startStatus } from "./status.js";
import { startTimeline } from "./timeline.js";
import { startTransport } from "./transport.js";

async function start() {
  startStatus();
  startPanels();
  const result = /** @type {InputsResult | undefined} */ ((await ask("inputs", []))?.result);
  if (!result) {
    update({ gone: "The server is gone. Run animc serve again, and open the address that it prints." });
    return;
  }
  startPlayer();
  startTransport();
  startTimeline();
  startStage();
  startInspector();
  startParams();
  startExport(result.formats, result.flags);
  startKeys();
  update({ playing: !matchMedia("(prefers-reduced-motion: reduce)").matches });
  startInputs(result.inputs, result.defines);
}

start();
