// Review: the queue, and which of its memories is on screen.

import { addForms } from "./add.js";
import { address, session } from "./api.js";
import { newsOf } from "./changes.js";
import { decide, dismiss, signature, tellLater, unanswered, undo } from "./decisions.js";
import { count, fill, h, listen, onKeys, onePress, toast } from "./dom.js";
import { quote } from "./erasures.js";
import { hearing } from "./hearing.js";
import { kept } from "./kept.js";
import { badge, empty, heading, notice, stored, whyLink } from "./parts.js";

// From how many memories a source is offered for dismissal. A trusted one is usually right.
const FLOOD = { untrusted: 2, trusted: 10 };
const REFILL = 30;

const START = { chosen: null, index: 0, top: 0, left: 0 };
const place = kept("review", START);

export async function review(root, { state, signal, poll }) {
  if (place.get().scope !== session.scope) place.set({ ...START, scope: session.scope });
  const floods = h(".floods");
  const list = h("nav.queue", { "aria-label": "Review queue", onscroll: () => remember({ top: list.scrollTop, left: list.scrollLeft }) });
  const detail = h("section.detail", { "aria-label": "The memory under review" });
  const split = h(".split", null, list, detail);
  const nothing = state.names.length || session.readOnly ? allClear() : h("div", null, h("h2.lead", null, "This store is empty"), addForms(poll, signal));
  const sent = new Map(); // When each decision was answered. Until a later poll, its memories are hidden.
  const refused = new Map(); // The decisions that were not saved, until the reader has seen why.
  let items = [];
  let chosen = null; // The memory that the reader is at.
  let shown = null; // Its hearing, which is all that a key may decide. A notice in its place has none.
  let wanted = null; // Where to go once the queue is as of a time.
  let drawn = "";

  const remember = (change) => place.set({ ...place.get(), ...change });
  const indexOf = (id) => items.findIndex((item) => item.id === id);
  const near = (id) => items[indexOf(id)] ?? items[Math.min(place.get().index, items.length - 1)];

  function update(next = state) {
    state = next;
    for (const [id, at] of sent) if (at <= state.began) sent.delete(id);
    items = oncePerDispute(state.queue.data.filter(({ id }) => !sent.has(id)), chosen?.id);
    const now = items[indexOf(chosen?.id)];
    if (wanted && wanted.after <= state.began) choose(near(wanted.id));
    else if (!chosen) choose(near());
    // Neither another memory nor other evidence may slip under a finger that is about to press a key.
    else if (shown && !wanted && grounds(now) !== grounds(chosen)) interrupt();
    else {
      if (now) shown?.refresh(now, state.queue.data);
      drawQueue();
    }
  }

  function choose(item) {
    [chosen, shown, wanted] = [item, null, null];
    if (item) remember({ chosen: item.id, index: Math.max(0, indexOf(item.id)) });
    if (refused.has(item?.id)) return interrupt();
    if (item) shown = hearing(item, { queue: state.queue.data, signal, act });
    fill(detail, shown?.content);
    drawQueue();
    reveal(list);
  }

  function interrupt() {
    const seen = shown?.seen;
    shown = null;
    const { id } = chosen;
    const error = refused.get(id)?.error;
    const waits = indexOf(id) >= 0;
    const onclick = () => {
      refused.delete(id);
      choose(items[indexOf(id)] ?? [...refused.values()][0]?.item ?? near());
    };
    fill(detail, empty(error ? "Your decision was not saved" : waits ? "This one has just changed" : "This one was just settled",
      h("p.claim", null, whyLink(chosen, quote(chosen))),
      error ? notice("bad", error.message, error.detail, { role: "alert" })
        : h("p", null, waits ? "What stands against it is no longer the same." : "Another person, or new evidence, got there first."),
      !error && seen && whoDidWhat(seen, signal),
      h("button", { type: "button", onclick }, waits ? "Look again" : "Next"),
    ));
    drawQueue();
  }

  function drawQueue() {
    const { more } = state.queue;
    split.hidden = !chosen;
    // What the first chat did must not be hidden with the forms, as soon as it leads to a review.
    if (chosen) split.before(...nothing.querySelectorAll(".outcome:not(:empty)"));
    nothing.hidden = Boolean(chosen) || more || sent.size > 0;
    const now = JSON.stringify([items, more, chosen?.id, [...refused.keys()]]);
    if (now === drawn) return;
    drawn = now;
    const focused = list.contains(document.activeElement);
    const named = !session.scope && state.names.length > 1;
    const { scrollLeft, scrollTop } = list;
    fill(list,
      items.map((item) => entry(item, { current: item.id === chosen?.id, named, unsaved: refused.has(item.id), onclick: () => choose(item) })),
      more && h("p.muted", null, "More follow as you clear these."),
    );
    list.scrollTo(scrollLeft, scrollTop);
    if (focused) list.querySelector("[aria-current]")?.focus({ preventScroll: true });
    fill(floods, !session.readOnly && busiest(state.queue.data.filter(({ id }) => !sent.has(id))).map((each) => flood(each, more, clear)));
  }

  function move(step) {
    const at = indexOf(chosen?.id);
    const next = items[at < 0 ? place.get().index + Math.min(step, 0) : at + step];
    if (next) choose(next);
  }

  /** Moves on at once, so that no key waits for the server. A refusal brings the reader back. */
  async function act(decision, options) {
    if (!shown || session.readOnly) return;
    const [item, { seen }] = [chosen, shown];
    const ids = [item, ...item.rivals].map(({ id }) => id);
    const pressed = detail.contains(document.activeElement) && document.activeElement.ariaKeyShortcuts;
    remember({ index: Math.max(0, indexOf(item.id)) });
    for (const id of ids) sent.set(id, Infinity);
    chosen = null;
    update();
    if (pressed) detail.querySelector(`[aria-keyshortcuts=${pressed}]`)?.focus({ preventScroll: true });
    const error = await decide(seen, decision, options).catch((error) => error);
    if (signal.aborted) return error && tellLater(item, error);
    for (const id of ids) sent.set(id, error ? 0 : performance.now());
    if (error) {
      refused.set(item.id, { item, error });
      [chosen, shown] = [item, null];
    }
    if (error || !unanswered() || (state.queue.more && items.length < REFILL)) await poll().catch(() => update());
    if (error && !signal.aborted) choose(item);
  }

  async function clear(cause) {
    try {
      await dismiss(cause);
      goTo(chosen?.id);
      await poll();
    } catch (error) {
      if (!signal.aborted) toast(error.message, null, { stays: true });
    }
  }

  const goTo = (id) => (wanted = { id, after: performance.now() });
  const press = (letter) => () => shown?.keys[letter]?.();

  onKeys({ k: press("k"), o: press("o"), b: press("b"), r: press("r"), u: undo, arrowright: () => move(1), arrowleft: () => move(-1) }, signal);
  listen("state", update, signal);
  listen("undone", (id) => id && goTo(id), signal, { capture: true }); // Ahead of the frame's poll.
  const { chosen: last, left, top } = place.get();
  listen("shown", () => {
    list.scrollTo(left, top);
    reveal(list);
  }, signal);
  fill(root, heading("Review", "These memories are still served, with a mark, until someone decides.", signature()), floods, split, nothing);
  wanted = { id: last, after: 0 };
  update();
}

const grounds = (memory) => JSON.stringify([memory?.concerns, memory?.rivals]);

/** Scrolls the list, and not the page, as far as it takes to show the current entry. */
function reveal(list) {
  const entry = list.querySelector("[aria-current]");
  if (!entry) return;
  const within = (at, start, size, room) => Math.min(start, Math.max(at, start + size - room));
  list.scrollTo(
    within(list.scrollLeft, entry.offsetLeft, entry.offsetWidth, list.clientWidth),
    within(list.scrollTop, entry.offsetTop, entry.offsetHeight, list.clientHeight),
  );
}

/** Both sides of a dispute are in the queue. The older one stands for the pair. */
export function oncePerDispute(memories, chosen) {
  const covered = new Set();
  return memories.filter((memory) => {
    if (covered.has(memory.id) && !memory.concerns.length && memory.id !== chosen) return false;
    for (const rival of memory.rivals) covered.add(rival.id);
    return true;
  });
}

/** The sources that sent most of these memories to review. */
function busiest(memories) {
  const causes = memories.flatMap(({ id, concerns }) => concerns.filter(({ evidence }) => evidence?.source).map(({ evidence }) => ({ ...evidence, id })));
  return [...Map.groupBy(causes, ({ source, trusted }) => `${trusted} ${source}`).values()]
    .map((same) => ({ source: same[0].source, trusted: same[0].trusted, size: new Set(same.map(({ id }) => id)).size }))
    .filter(({ trusted, size }) => size >= (trusted ? FLOOD.trusted : FLOOD.untrusted))
    .sort((a, b) => b.size - a.size)
    .slice(0, 3);
}

function flood(cause, more, clear) {
  const size = `${more ? "at least " : ""}${count(cause.size, "memory", "memories")}`;
  return h(".notice.warn.foot", null,
    h("span", null, cause.trusted ? "The source " : "The untrusted source ", h("strong", null, h("bdi.clipped", { title: cause.source }, cause.source)), ` sent ${size} here.`),
    h("button", { type: "button", title: "Ends the reviews that it caused, and no others", ...onePress(() => clear(cause)) }, "Dismiss them all"),
  );
}

/** What happened to a memory and its rivals after they were `seen`. An erasure takes the names away. */
function whoDidWhat(seen, signal) {
  const element = h(".stack.news", { role: "alert" });
  async function draw() {
    const memories = await seen;
    const news = await newsOf(memories, signal);
    fill(element, memories.map((memory, index) => news[index] && h("p", null, index ? quote(memory, { remark: news[index] }) : h("strong", null, news[index]))));
  }
  const redraw = () => draw().catch(() => {}); // The frame reports a server that doesn't answer.
  listen("state", () => element.isConnected && redraw(), signal);
  redraw();
  return element;
}

/** It names the source of the doubt, which is not the memory's own. */
function entry(item, { current, named, unsaved, onclick }) {
  const { rule, evidence } = item.concerns.at(-1) ?? {};
  const label = evidence?.trusted === false ? "untrusted source" : rule === "lapsed" ? "date passed" : "needs review";
  return h("button", { type: "button", onclick, "aria-current": current && "true" },
    h("span.text", null, stored(item.text)),
    h("span.meta", null,
      unsaved && badge("not saved", "bad"),
      rule ? badge(label, "warn") : badge("disputed", "doubt"),
      evidence && h("bdi", null, evidence.source),
      named && h("span", null, "in ", h("bdi", null, item.namespace)),
    ),
  );
}

function allClear() {
  return empty("Nothing to review",
    session.scope && h("p", null, "That is in ", h("bdi", null, session.scope), ". ", h("a", { href: address("review", { namespace: null }) }, "See every namespace")),
    h("p", null, "A memory lands here when evidence casts doubt on it but isn’t enough to retire it."),
    h("a.button", { href: address("memories") }, "Browse memories"),
  );
}
