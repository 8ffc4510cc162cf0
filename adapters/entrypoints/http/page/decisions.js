// A person's decisions: sent in the order they were made, each on what was seen, and undone in turn.

import { deliver, scoped, session } from "./api.js";
import { announce, count, h, keyButton, toast } from "./dom.js";
import { quote } from "./erasures.js";
import { kept } from "./kept.js";
import { field } from "./parts.js";

const DEPTH = 200;
const DONE = { keep: "Kept", retire: "Retired", restore: "Restored", freeze: "Frozen", unfreeze: "Unfrozen", pin: "Pinned", unpin: "Unpinned" };

/** The name that this tab decides under. */
const decider = kept("name", "");
/**
 * Each has a `label`, the memory that it was `about` unless there were many, the `place` in the queue,
 * and the versions that it left. None has any stored text, since an erasure couldn't reach that here.
 */
const undoable = kept("undo", []);
let line = Promise.resolve();
let waiting = 0;
let silent = false; // Whether the decision at the head of the line has gone unanswered.
let manyUndoneAt = -Infinity;

/** The name on each request that this tab has sent to decide or undo, in order. A refused one has none. */
export const signatures = [];

/** The field for that name. Enter and Escape leave it, so that keys decide again. */
export function signature() {
  const oninput = (event) => decider.set(event.target.value);
  const onkeydown = ({ key, isComposing }) =>
    ["Enter", "Escape"].includes(key) && !isComposing && document.querySelector("main").focus({ preventScroll: true });
  const input = h("input", { value: decider.get(), placeholder: "Your name", maxlength: 100, enterkeyhint: "done", oninput, onkeydown });
  return !session.readOnly && field("Deciding as", input);
}

function inTurn(job) {
  waiting++;
  const result = line.then(job).finally(() => waiting--);
  line = result.catch(() => {});
  return result;
}

/** Resolves once every decision so far has been answered. */
export const answered = () => line;
export const unanswered = () => waiting;
export const stalled = () => silent;

export const signedAs = () => decider.get().trim() || "user";
const send = ({ id, namespace }, decision, body) => write(`memories/${id}/${decision}`, body, { namespace });

async function write(path, body, query) {
  signatures.push(body.by);
  try {
    return await deliver(path, body, query, () => {
      if (!silent) toast("The server hasn’t answered, so this may or may not be saved. Asking again…", null, { stays: true });
      silent = true;
    });
  } catch (error) {
    signatures[signatures.length - 1] = null;
    throw error;
  } finally {
    if (silent) toast();
    silent = false;
  }
}

function record(entry, memories) {
  const steps = memories.map(({ id, namespace, version }) => ({ id, namespace, version }));
  undoable.set([...undoable.get(), { ...entry, steps }].slice(-DEPTH));
  offerUndo(memories[0].text);
}

/** `seen` are the memories on screen, or a promise of them. The decision is on the `which`th. */
export function decide(seen, decision, { which = 0, both } = {}) {
  const by = signedAs();
  return inTurn(async () => {
    const memories = await seen;
    const memory = memories[which];
    const version = Object.fromEntries(memories.map((each) => [each.id, each.version]));
    const after = await send(memory, decision, { by, version, both });
    record({ label: both ? "Both kept" : DONE[decision], about: { id: after.id, namespace: after.namespace }, place: memories[0].id }, [after]);
  });
}

/** Ends the reviews that one source caused, in all the namespaces of the queue. */
export function dismiss({ source, trusted }) {
  const [query, by] = [{ namespace: session.namespace, ...scoped() }, signedAs()];
  return inTurn(async () => {
    const memories = await write("dismiss", { source, trusted, by }, query);
    if (!memories.length) return toast("Someone else has cleared those already.");
    record({ label: `Dismissed for ${count(memories.length, "memory", "memories")}`, place: memories[0].id }, memories);
  });
}

/** Takes back this tab's latest decision, and never anyone else's. Announces "undone". */
export function undo() {
  const [by, pressed] = [signedAs(), performance.now()];
  return inTurn(async () => {
    const entry = undoable.get().at(-1);
    // To press again during a long undo is impatience, and no wish to undo the decision before it.
    if (!entry || session.readOnly || pressed < manyUndoneAt) return;
    const refusals = [];
    const all = entry.steps.length;
    const newest = entry.steps.at(-1);
    const progress = all > 1 && h("progress", { "aria-label": "Progress", max: all, value: 0 });
    const working = h("span", null, all > 1 ? `Undoing for ${count(all, "memory", "memories")}…` : "Undoing…", progress);
    try {
      while (entry.steps.length) {
        if (!working.isConnected) toast(working, null, { stays: true });
        await undoStep(entry.steps.at(-1), by, refusals);
        entry.steps.pop();
        if (progress) progress.value++;
      }
    } catch (error) {
      undoable.set(undoable.get());
      return toast(`Not undone. ${error.message}`, undoButton());
    } finally {
      if (all > 1) manyUndoneAt = performance.now();
    }
    undoable.set(undoable.get().slice(0, -1));
    if (refusals.length === all) toast(["Not undone: ", quote(newest, { remark: refusals[0] })], null, { stays: true });
    else if (refusals.length) toast(`Undone, but not for the ${count(refusals.length, "memory", "memories")} changed since.`, null, { stays: true });
    else toast(["Undone: ", entry.about ? quote(entry.about) : entry.label], undoButton("Undo more"));
    announce("undone", refusals.length < all && entry.place);
  });
}

async function undoStep(step, by, refusals) {
  try {
    await send(step, "undo", { by, version: step.version });
  } catch (error) {
    if (!["changed", "invalid_input", "not_found"].includes(error.code)) throw error;
    refusals.push(error.message);
  }
}

const undoButton = (label = "Undo") => !session.readOnly && undoable.get().length > 0 && keyButton(label, "U", undo);

/** A refusal that comes after the reader has moved on is told in the view that they went to. */
export function tellLater(memory, error) {
  const tell = () => toast(["Not saved: ", quote(memory, { remark: error.message })], null, { stays: true });
  document.addEventListener("shown", tell, { once: true });
}

/** `text` is that of the memory just decided, if the server has just sent it. */
export function offerUndo(text) {
  const entry = !session.readOnly && undoable.get().at(-1);
  toast(entry && [entry.label, entry.about && [": ", quote(entry.about, { text })]], undoButton());
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
