// The shapes of what the server sends. docs/library.md describes the JSON of nodes.

/** @typedef {{severity: "error" | "warning" | "note", message: string, text: string}} Diagnostic */
/** @typedef {{stage: string, done: number, total: number}} Progress */
/** @typedef {{ok: boolean, diagnostics: Diagnostic[]}} Result */
/** @typedef {[number, number]} Point */
/** @typedef {[left: number, top: number, width: number, height: number]} Area */

/** @typedef {{name: string, title: string, type: string, quality: boolean}} Format */
/** @typedef {Result & {inputs: string[], defines: string[], flags: string[], formats: Format[]}} InputsResult */

/** @typedef {{name: string, type: string, value: string}} Param */
/**
 * As `animc info --json` prints it.
 * @typedef {object} Info
 * @property {number} width
 * @property {number} height
 * @property {number} frames
 * @property {number} duration
 * @property {number?} fps
 * @property {number[]?} delays
 * @property {Param[]} parameters
 * @property {{name: string, time: number}[]} marks
 */

/** @typedef {{id: number, name: string?, kind: string, file: string?, line: number?, column: number?}} NodeName */
/** @typedef {{type: "keys" | "step", text: string, times: number[], period: number}} Motion */
/** @typedef {NodeName & {depth: number, start: number, end: number?, destroyable: boolean, motions: Motion[]}} ListedNode */
/** @typedef {{view: Area, nodes: ListedNode[], omitted: number}} Outline */
/**
 * @typedef {object} NodeFacts
 * @property {string} excerpt
 * @property {boolean} exists
 * @property {Point[]?} box
 * @property {{name: string, value: string}[]} properties
 * @property {NodeName[]} ancestors
 */
/** @typedef {NodeName & NodeFacts} DescribedNode */

/** @typedef {Result & {info: Info, outline: Outline?, defines: string[], revision: string}} WatchResult */
/** @typedef {Result & {picture: number, area: Area, node?: DescribedNode?}} FrameResult */
/** @typedef {Result & {stride: number, points: (Point | null)[]}} PathResult */
/** @typedef {Result & {name?: string, command?: string, frames: number, seconds: number}} ExportResult */

/** @typedef {[string, string | number][]} Query */
/**
 * An input as it was last opened without errors.
 * @typedef {object} Opened
 * @property {number} input
 * @property {Info} info
 * @property {Outline?} outline
 * @property {Query} query what names it in a request
 * @property {Float64Array} times when each frame starts, and then when the last ends
 */

export {};
