// What has changed since the reader last looked, by anyone's hand or by the clock.

import { why } from "./api.js";
import { listen } from "./dom.js";

// Not every change that time brings shows in a memory beforehand, so a view is never older than this.
const STALE_MS = 60_000;
// The steps that change nothing that a person had seen.
const ROUTINE = ["Queued", "CaughtUp", "Judged", "Asked"];

/** The steps of a memory's timeline that matter, after the version that the reader saw. */
export const stepsAfter = (steps, seen) => steps.filter(({ version, event }) => version > seen && !ROUTINE.includes(event));

/** Who did what to each of these memories since it was fetched, in words. */
export async function newsOf(memories, signal) {
  const told = await Promise.all(memories.map((memory) => why(memory, signal)));
  return memories.map((memory, index) => stepsAfter(told[index].steps, memory.version).map(({ summary }) => `${summary}.`).join(" "));
}

/**
 * Calls `reload` when the log grows, or when time ends or starts one of the memories that are `shown`.
 * If that fails, the next poll calls it again.
 */
export function follow(status, signal, shown, reload) {
  let loaded = status;
  listen("state", ({ status }) => {
    const [from, to] = [loaded?.now, status.now].map(Date.parse);
    const passed = (time) => from <= Date.parse(time) && Date.parse(time) <= to;
    const due = shown().some((memory) => passed(memory.expires_at) || passed(memory.planned_for));
    if (status.position === loaded?.position && to - from < STALE_MS && !due) return;
    loaded = status;
    reload().catch(() => (loaded = null));
  }, signal);
}
