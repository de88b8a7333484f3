"use strict";
// Draws scenes/shadows.anim with Skia, and prints the CPU seconds that the drawing alone took.
// usage: node skia_peer.js FRAMES BLUR LAST_FRAME.png
const { writeFileSync } = require("node:fs");
const { createCanvas } = require("@napi-rs/canvas");

const [WIDTH, HEIGHT, FPS] = [1280, 720, 25];

/**
 * @param {import("@napi-rs/canvas").SKRSContext2D} context
 * @param {number} seconds
 * @param {number} blur CSS's blur radius
 */
function drawFrame(context, seconds, blur) {
  context.shadowColor = "transparent";
  context.fillStyle = "#eef";
  context.fillRect(0, 0, WIDTH, HEIGHT);
  context.shadowColor = "#0006";
  context.shadowBlur = blur;
  context.shadowOffsetY = 8;
  context.fillStyle = "white";
  for (const top of [90, 410]) {
    for (const left of [80, 480, 880]) {
      context.beginPath();
      context.roundRect(left + 9.25 * seconds, top + 5.25 * seconds, 300, 200, 16);
      context.fill();
    }
  }
  // Skia only records the calls until it is asked for a pixel.
  context.getImageData(0, 0, 1, 1);
}

const [frames, blur, picture] = process.argv.slice(2);
const canvas = createCanvas(WIDTH, HEIGHT);
const context = canvas.getContext("2d");
drawFrame(context, 0, Number(blur)); // so that setting up isn't counted
const before = process.cpuUsage();
for (let frame = 0; frame < Number(frames); frame++) {
  drawFrame(context, frame / FPS, Number(blur));
}
const used = process.cpuUsage(before);
writeFileSync(picture, canvas.toBuffer("image/png"));
console.log((used.user + used.system) / 1e6);
