// Calls to the server, in the namespace that the address names.

import { ApiError } from "./errors.js";

/** `scope` is the namespace that the reader chose. With none, Review covers them all. */
export const session = { namespace: null, scope: null, readOnly: false };

async function send(path, { query = {}, body, key, signal, token = sessionStorage.getItem("token") }) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries({ namespace: session.namespace, ...query })) {
    for (const each of [value].flat()) if (each != null && each !== "") parameters.append(name, each);
  }
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(body && { "Content-Type": "application/json" }),
    ...(key && { "Idempotency-Key": key }),
  };
  const options = { method: body ? "POST" : "GET", headers, signal, body: JSON.stringify(body) };
  const response = await answer(fetch(`v1/${path}?${parameters}`, options), signal);
  if (response.ok) return response;
  const problem = await response.json().catch(() => null); // A proxy answers with a page of its own.
  throw new ApiError(problem?.error ?? { code: response.status === 413 ? "too_large" : "unreachable" });
}

const answer = (promise, signal) =>
  promise.catch(() => {
    signal?.throwIfAborted();
    throw new ApiError({ code: "unreachable" });
  });

/** Returns the JSON, and whether another page follows. A `body` makes it a POST. */
export async function request(path, options = {}) {
  const response = await send(path, options);
  return { data: await answer(response.json(), options.signal), more: response.headers.has("Link") };
}

export const get = async (path, query, signal) => (await request(path, { query, signal })).data;
export const post = async (path, body, more) => (await request(path, { body, ...more })).data;

/** Yields the JSON of each server-sent event, and throws the one that is an error. */
export async function* events(path, options) {
  const reader = (await send(path, options)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value, done } = await answer(reader.read(), options.signal);
    if (done) return;
    const whole = (rest + value).split("\n\n");
    rest = whole.pop();
    for (const event of whole.map((text) => JSON.parse(text.slice("data:".length)))) {
      if (event.error) throw new ApiError(event.error);
      yield event;
    }
  }
}

const inNamespaceOf = ({ namespace = session.namespace }) => ({ namespace });

export const fetchMemory = (memory, signal) => get(`memories/${memory.id}`, inNamespaceOf(memory), signal);
export const why = (memory, signal) =>
  get(`memories/${encodeURIComponent(memory.id)}/why`, { reveal: true, ...inNamespaceOf(memory) }, signal);

/** The query for the namespaces that Review covers. */
export const scoped = () => (session.scope ? { namespace: session.scope } : { all_namespaces: true });

const ANSWER_MS = 30_000;
const RETRY_MS = 1000;

/**
 * Posts until the server answers, since a write whose reply is lost may well have been done. Every
 * try has the same key, so it is done once. `onsilence` is called before each further try.
 */
export async function deliver(path, body, query, onsilence) {
  for (const key = newKey(); ; ) {
    try {
      return await post(path, body, { query, key, signal: AbortSignal.timeout(ANSWER_MS) });
    } catch (error) {
      if (error.code !== "unreachable" && error.name !== "TimeoutError") throw error;
      onsilence();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The address of a view, in the chosen namespace. */
export function address(path, query = {}) {
  const given = Object.entries({ namespace: session.scope, ...query }).filter(([, value]) => value);
  return `#/${path}?${new URLSearchParams(given)}`;
}

export const whyAddress = (memory) => address(`why/${memory.id}`, inNamespaceOf(memory));
