// Requests to the server. reply.h describes its answers.
/** @import {Progress, Query, Result} from "./types.js" */

const NEWLINE = 10;

/** The server is there, but turned the request down. */
export class Refusal extends Error {
  /** @param {number} status @param {string} reason */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** Reads an answer's lines, and then the bytes that follow them. */
class Answer {
  /** @param {ReadableStream<Uint8Array<ArrayBuffer>>} body */
  constructor(body) {
    this.reader = body.getReader();
    this.unread = new Uint8Array();
  }

  async line() {
    const decoder = new TextDecoder();
    let text = "";
    let end;
    while ((end = this.unread.indexOf(NEWLINE)) < 0) {
      text += decoder.decode(this.unread, { stream: true });
      const { value } = await this.reader.read();
      if (!value) {
        throw new Error("the answer broke off");
      }
      this.unread = value;
    }
    text += decoder.decode(this.unread.subarray(0, end));
    this.unread = this.unread.subarray(end + 1);
    return text;
  }

  /** @param {(progress: Progress) => void} [onProgress] @returns {Promise<Result>} */
  async result(onProgress) {
    for (;;) {
      const message = JSON.parse((await this.line()) || "{}");
      if ("ok" in message) {
        return message;
      }
      if ("stage" in message) {
        onProgress?.(message);
      }
    }
  }

  async rest() {
    const pieces = [this.unread];
    for (let read; (read = (await this.reader.read()).value); ) {
      pieces.push(read);
    }
    return pieces;
  }
}

/** @param {string} name @param {Query} query @param {AbortSignal} [signal] */
export async function request(name, query, signal) {
  const search = new URLSearchParams(query.map(([key, value]) => [key, String(value)]));
  const response = await fetch(`${name}?${search}`, { signal });
  if (!response.ok || !response.body) {
    throw new Refusal(response.status, (await response.text()).trim());
  }
  return new Answer(response.body);
}

/**
 * One whole answer. Gives null if it was aborted or the server is gone, which the watch reports.
 * @param {string} name
 * @param {Query} query
 * @param {{signal?: AbortSignal, onProgress?: (progress: Progress) => void}} [options]
 */
export async function ask(name, query, { signal, onProgress } = {}) {
  try {
    const answer = await request(name, query, signal);
    const result = await answer.result(onProgress);
    const pieces = await answer.rest();
    return signal?.aborted ? null : { result, pieces };
  } catch {
    return null;
  }
}

/** For requests of which only the latest matters: each call aborts the signal that the one before gave. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
