// Calls to the server, in the namespace that the address names.

export const session = { namespace: null, readOnly: false };

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Returns the JSON, and whether another page follows. A `body` makes it a POST. */
export async function request(path, { query = {}, body, key, signal } = {}) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries({ namespace: session.namespace, ...query })) {
    for (const each of [value].flat()) if (each != null && each !== "") parameters.append(name, each);
  }
  const token = sessionStorage.getItem("token");
  const headers = {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(body && { "Content-Type": "application/json" }),
    ...(key && { "Idempotency-Key": key }),
  };
  const options = { method: body ? "POST" : "GET", headers, signal, body: JSON.stringify(body) };
  let response, data;
  try {
    response = await fetch(`v1/${path}?${parameters}`, options);
    data = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw new ApiError(0, "The server doesn’t answer. Is stilltrue serve still running?");
  }
  if (!response.ok) throw new ApiError(response.status, data.error.message);
  return { data, more: response.headers.has("Link") };
}

export const get = async (path, query, signal) => (await request(path, { query, signal })).data;
export const post = async (path, body, more) => (await request(path, { body, ...more })).data;

export const why = (id, signal) => get(`memories/${encodeURIComponent(id)}/why`, { reveal: true }, signal);

/** Records a person's decision, under the name that they gave. */
export function decide(id, decision) {
  return post(`memories/${id}/${decision}`, { by: localStorage.getItem("name")?.trim() || "user" });
}

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The address of a view, in the current namespace. */
export function address(path, query = {}) {
  const given = Object.entries({ namespace: session.namespace, ...query }).filter(([, value]) => value);
  return `#/${path}?${new URLSearchParams(given)}`;
}
