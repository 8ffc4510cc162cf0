// A person's decisions: sent in the order they were made, each on what was seen, and undone in turn.

import { post, scoped } from "./api.js";
import { announce, count, keyButton, toast } from "./dom.js";
import { quote } from "./erasures.js";
import { kept } from "./kept.js";

const DEPTH = 200;
const DONE = { keep: "Kept", retire: "Retired", restore: "Restored", freeze: "Frozen", unfreeze: "Unfrozen", pin: "Pinned", unpin: "Unpinned" };

/** The name that this tab decides under. */
export const decider = kept("name", "");
/**
 * Each has a `label`, the memory that it was `about` unless there were many, the `place` in the queue,
 * and the versions that it left. None has any stored text, since an erasure couldn't reach that here.
 */
const undoable = kept("undo", []);
let line = Promise.resolve();
let waiting = 0;

function inTurn(job) {
  waiting++;
  const result = line.then(job).finally(() => waiting--);
  line = result.catch(() => {});
  return result;
}

/** Resolves once every decision so far has been answered. */
export const answered = () => line;
export const unanswered = () => waiting;

const signedAs = () => decider.get().trim() || "user";
const send = ({ id, namespace }, decision, body) =>
  post(`memories/${id}/${decision}`, body, { query: { namespace } });

function record(entry, memories, before) {
  const steps = memories.map(({ id, namespace, version }) => ({ id, namespace, version, before }));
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
    record({ label: both ? "Both kept" : DONE[decision], about: { id: after.id, namespace: after.namespace }, place: memories[0].id }, [after], memory.version);
  });
}

/** Ends the reviews that one source caused, in all the namespaces of the queue. */
export function dismiss({ source, trusted }) {
  const [query, by] = [scoped(), signedAs()];
  return inTurn(async () => {
    const memories = await post("dismiss", { source, trusted, by }, { query });
    if (!memories.length) return toast("Someone else has cleared those already.");
    record({ label: `Dismissed for ${count(memories.length, "memory", "memories")}`, place: memories[0].id }, memories);
  });
}

/** Takes back this tab's latest decision, and never anyone else's. Announces "undone". */
export function undo() {
  const by = signedAs();
  return inTurn(async () => {
    const entry = undoable.get().at(-1);
    if (!entry) return;
    const refusals = [];
    const all = entry.steps.length;
    const newest = entry.steps.at(-1);
    try {
      for (; entry.steps.length; entry.steps.pop()) await undoStep(entry.steps.at(-1), by, refusals);
    } catch (error) {
      undoable.set(undoable.get());
      return toast(`Not undone. ${error.message}`, undoButton());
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
    const { version } = await send(step, "undo", { by, version: step.version });
    // The memory is again as this tab's decision before that one left it.
    const earlier = undoable.get().flatMap((entry) => entry.steps);
    for (const each of earlier) if (each.id === step.id && each.version === step.before) each.version = version;
  } catch (error) {
    if (!["changed", "invalid_input", "not_found"].includes(error.code)) throw error;
    refusals.push(error.message);
  }
}

const undoButton = (label = "Undo") => undoable.get().length > 0 && keyButton(label, "U", undo);

/** A refusal that comes after the reader has moved on is told in the view that they went to. */
export function tellLater(memory, error) {
  const tell = () => toast(["Not saved: ", quote(memory, { remark: error.message })], null, { stays: true });
  document.addEventListener("shown", tell, { once: true });
}

/** `text` is that of the memory just decided, if the server has just sent it. */
export function offerUndo(text) {
  const entry = undoable.get().at(-1);
  toast(entry && [entry.label, entry.about && [": ", quote(entry.about, { text })]], undoButton());
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
