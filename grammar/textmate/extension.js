"use strict";
// Starts `animc lsp` for .anim files, and again whenever its settings change.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function start() {
  const settings = vscode.workspace.getConfiguration("anim");
  const command = settings.get("path", "animc");
  const roots = settings.get("roots", /** @type {string[]} */ ([]));
  const args = ["lsp", "--stdio", ...roots.map((root) => `--root=${root}`)];
  client = new LanguageClient("anim", "animc", { command, args }, {
    documentSelector: [{ language: "anim", scheme: "file" }],
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start "${command} lsp". Install animc, or give its path in the setting anim.path.`);
  }
}

/** @returns {Promise<void>} */
async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
function activate(context) {
  // Restarts wait for each other, so that only one server ever runs.
  let started = start();
  context.subscriptions.push(vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration("anim")) {
      started = started.then(stop).then(start);
    }
  }));
  return started;
}

module.exports = { activate, deactivate: stop };
