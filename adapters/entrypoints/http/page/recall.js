// Recall: the very block that an agent would get for a question, and the memories behind it.

import { get, post, session } from "./api.js";
import { decide, tellLater, undo } from "./decisions.js";
import { count, fill, h, listen, onKeys } from "./dom.js";
import { keepDraft, kept } from "./kept.js";
import { failure, field, heading, notice, stored, whyLink } from "./parts.js";
import { pinnable } from "./pins.js";

const draft = kept("recall", {});
/** The request that was last made, so that its answer is there again after a link or a reload. */
const asked = kept("recalled", null);

export async function recall(root, { state, signal, poll }) {
  const outcome = h("section.outcome", { "aria-label": "What the agent gets" });
  const refusal = h(".stack");
  let { status } = state;
  let shown = null; // What is on screen, as JSON, the status that it was read at, and when it lapses.
  let loading = null;

  /** A refresh leaves the answer in place until the next one comes. Anything else starts `afresh`. */
  async function load({ afresh } = {}) {
    loading?.abort();
    const mine = (loading = new AbortController());
    const stop = AbortSignal.any([signal, mine.signal]);
    const [body, stamp] = [asked.get(), stampOf(status)];
    if (afresh) {
      shown = null;
      fill(outcome, h(".state", null, h(".spinner"), h("p", null, "Recalling…")));
    }
    try {
      const found = body ? await post("recall", body, { signal: stop }) : { memories: await get("pins", {}, stop) };
      stop.throwIfAborted();
      const json = JSON.stringify([found, session.readOnly]);
      if (json !== shown?.json) keepingFocus(outcome, body ? answer(found, body, act) : pinned(found.memories, act));
      shown = { json, stamp, until: nextChange(found.memories) };
    } catch (error) {
      if (stop.aborted) return;
      // An earlier block goes too, since nothing shows that it still holds.
      shown = { stamp, until: Infinity };
      fill(outcome, failure(error, error.code !== "invalid_input" && (() => load({ afresh: true }))));
    }
    loading = null;
  }

  async function act(memory, decision) {
    fill(refusal);
    const error = await decide([memory], decision).catch((error) => error);
    if (signal.aborted) return error && tellLater(memory, error);
    if (error) {
      fill(refusal, notice("bad", `Your decision was not saved. ${error.message}`, error.detail, { role: "alert" }));
      refusal.scrollIntoView({ block: "nearest" });
    }
    await poll().catch(() => {}); // The frame's next poll reports a failure.
  }

  function ask(body) {
    asked.set(body);
    fill(refusal);
    load({ afresh: true });
  }

  listen("state", (next) => {
    ({ status } = next);
    if (!loading && (shown.stamp !== stampOf(status) || shown.until <= Date.now())) load();
  }, signal);
  listen("erased", () => load({ afresh: true }), signal);
  onKeys({ u: undo }, signal);
  fill(root, heading("Recall", "Ask a question, and see the very block that the agent would get."), h(".stack", null, questionForm(ask), refusal, outcome));
  load({ afresh: true });
}

/** Whatever in the server's state may change an answer. */
const stampOf = ({ position, pending, error, read_only }) => JSON.stringify([position, pending, error, read_only]);

/** When time alone next changes one of these memories, which leaves nothing in the log. */
function nextChange(memories) {
  const times = memories.flatMap(({ expires_at, planned_for }) => [expires_at, planned_for]).map(Date.parse);
  return Math.min(...times.filter((time) => time > Date.now()));
}

/** Fills an element. If a memory's button had the focus, the one that takes its place gets it. */
function keepingFocus(element, content) {
  const id = document.activeElement.dataset.memory;
  fill(element, content);
  if (id) element.querySelector(`[data-memory="${id}"]`)?.focus({ preventScroll: true });
}

/** `ask` is given the body of a recall, or null once the question is cleared. */
function questionForm(ask) {
  const query = h("input", { name: "query", type: "search", required: true, pattern: ".*\\S.*", autocomplete: "off", "data-focus": true, placeholder: "Where shall we eat?" });
  const budget = h("input", { name: "budget", type: "number", min: 0, placeholder: "No limit" });
  const limit = h("input", { name: "limit", type: "number", min: 1, max: 1000, value: 10, required: true });
  const dates = h("input", { name: "dates", type: "checkbox", checked: true });
  const form = h("form.panel.question", {
    onsubmit: (event) => {
      event.preventDefault();
      ask({ query: query.value, limit: limit.valueAsNumber, budget: budget.value ? budget.valueAsNumber : null, dates: dates.checked });
    },
    oninput: () => !query.value && asked.get() && ask(null),
  },
    field("Question", query),
    field("Budget (characters)", budget),
    field("Most answers", limit),
    h("label.check", null, dates, "Dates"),
    h("button.primary", null, "Recall"),
  );
  keepDraft(form, draft);
  return form;
}

function pinned(memories, act) {
  if (!memories.length) {
    return h(".state", null, h("h2", null, "Nothing is pinned"), h("p", null, "A pinned memory is in every block, whatever the question. Ask one, and pin what the agent must always know."));
  }
  return [h("h2", null, "Pinned, and so in every block"), pinnable(memories, act)];
}

function answer(found, body, act) {
  const all = [...found.memories, ...found.ended];
  const ranked = found.order.map((id) => all.find((memory) => memory.id === id));
  const size = [...found.rendered].length; // The budget counts code points, not UTF-16 units.
  const used = body.budget === null ? count(size, "character") : `${size.toLocaleString()} of ${count(body.budget, "character")}`;
  return [
    h(".foot", { role: "status" }, h("h2", null, "The block for “", stored(body.query), "”"), h("span.meta.size", null, used)),
    caveat(found),
    found.rendered ? h("pre.panel.block", null, found.rendered) : h("p.panel.muted.block", null, whyEmpty(found, ranked)),
    found.questions.map((text) => h(".panel.said.to-ask", null,
      h(".foot", null, h("h2.label", null, "The agent may ask"), whyLink({ id: found.question_for }, "See why")),
      h("p.claim", null, stored(text)),
      h("p.muted", null, "The user’s answer would end a doubt. The block offers the question if there is room for it and its memory."),
    )),
    ranked.length > 0 && [
      h("h2", null, `${count(ranked.length, "memory", "memories")} found`, body.budget !== null && ", before the budget"),
      pinnable(ranked, act),
    ],
  ];
}

/** Why a block may not be the last word. */
function caveat({ error, memories }) {
  if (error) return notice("bad", "Not everything could be read or checked, so this block may be stale or incomplete.", error, { role: "alert" });
  if (!memories.some((memory) => memory.unchecked)) return null;
  const limited = session.readOnly ? " Your token may only read, so this recall checked nothing. An agent that may write has its lines checked first." : "";
  return notice("warn", `Some lines are unchecked: evidence that may change them waits for the judge.${limited}`);
}

function whyEmpty({ error }, ranked) {
  if (ranked.length) return "The block is empty: no memory fits in this budget.";
  return error ? "The block is empty, but what wasn’t read may hold the answer." : "The block is empty: nothing stored bears on this question.";
}
