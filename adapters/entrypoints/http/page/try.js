// Try: what an observation would do, line by line, before it is applied.

import { events, get, newKey, post, session } from "./api.js";
import { announce, count, fill, h, listen, onePress } from "./dom.js";
import { ApiError } from "./errors.js";
import { keepDraft, kept } from "./kept.js";
import { beside, card, changesOf, difference, remainder, unfinished } from "./outcome.js";
import { badge, failure, field, heading, notice, readOnly, stored } from "./parts.js";

const draft = kept("try", {});

/**
 * The latest trial, which goes on while the reader follows a link. Its `phase` is reading, cancelled,
 * failed, ready, applying, applied or cleared.
 */
let trial = null;
let applying = null;

// A report quotes memories and evidence, so none outlasts an erasure in its namespace.
listen("erased", async (namespace) => {
  await applying;
  if (trial?.namespace !== namespace) return;
  const { phase, body, wanted, stop } = trial;
  stop.abort();
  trial = { namespace, stop, phase: "cleared", ...(phase !== "applied" && { body, wanted }) };
  announce("trial");
});

function advance(which, change) {
  Object.assign(which, change);
  announce("trial");
}

/** `before` is the report of an earlier preview, which turned out not to hold. */
async function preview(body, namespace, before, wanted = new Set()) {
  trial?.stop.abort();
  const mine = (trial = { body, namespace, before, stop: new AbortController(), key: newKey(), wanted, remembered: new Set() });
  advance(mine, { phase: "reading", done: 0, total: 1, report: { verdicts: [], unread: [] }, facts: [], outdated: [] });
  try {
    for await (const step of events("preview", { body, query: { namespace }, signal: mine.stop.signal })) advance(mine, step);
    if (mine.done < mine.total) throw new ApiError({ code: "unreachable" });
    advance(mine, { phase: "ready" });
  } catch (error) {
    advance(mine, mine.stop.signal.aborted ? { phase: "cancelled" } : { phase: "failed", error });
  }
}

/** They were checked as part of the text, so to store them changes nothing else. */
async function remember({ body: { source, speaker }, namespace, remembered }, facts) {
  const memories = facts.map((fact) => ({ ...fact, source, speaker }));
  if (facts.length) await post("batch/memories", { memories, check: false }, { query: { namespace } });
  for (const fact of facts) remembered.add(fact);
}

/** The server does what the preview showed, or nothing. */
async function apply(mine) {
  const { body, namespace, key } = mine;
  const expect = Object.fromEntries(changesOf(mine.report).map((each) => [each.memory_id, each.action]));
  advance(mine, { phase: "applying", error: null });
  try {
    const report = await post("observations", { ...body, expect }, { key, query: { namespace } });
    const error = await remember(mine, mine.facts.filter(({ text }) => mine.wanted.has(text))).catch((error) => error);
    draft.set({ ...draft.get(), text: "" });
    advance(mine, { phase: "applied", report, error, before: null });
  } catch (error) {
    if (error.code === "changed") preview(body, namespace, mine.report, mine.wanted);
    else advance(mine, { phase: "ready", error });
  }
}

export async function tryIt(root, { signal, poll }) {
  const title = heading("Try", "See what a message or a note would do. Nothing is stored until you apply it.");
  if (session.readOnly) return fill(root, title, readOnly("Running the judge"));
  const policy = await get("policy", {}, signal);
  const text = h("textarea", { name: "text", rows: 10, required: true, "data-focus": true, placeholder: "Deploys moved to 18:00 UTC." });
  const source = h("input", { name: "source", value: "user", required: true });
  const speaker = h("input", { name: "speaker", placeholder: "Optional" });
  const trusted = h("input", { name: "trusted", type: "checkbox", checked: true });
  const inputs = h("fieldset", null,
    field("Observation", text),
    h(".pair", null, field("Source", source), field("Speaker", speaker)),
    h(".foot", null, h("label.check", null, trusted, "Trusted source"), h("button.primary", null, "Preview")),
  );
  const [head, cards, tail] = [h(".stack", { "aria-live": "polite" }), h(".stack"), h(".stack")];
  const outcome = h("section.outcome", null, head, cards, tail);
  const progress = h("progress", { "aria-label": "Progress" });
  const form = h("form.panel", {
    oninput: () => {
      trial = null;
      draw();
    },
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
    onsubmit: (event) => {
      event.preventDefault();
      preview({ text: text.value, source: source.value, speaker: speaker.value.trim() || null, trusted: trusted.checked }, session.namespace);
      outcome.scrollIntoView({ block: "nearest" });
    },
  }, inputs);
  let drawn = {};

  /** The form is locked meanwhile, so the outcome is always that of the words on screen. */
  function draw() {
    const { phase, report, error, remembered, done = 0, total = 1 } = trial ?? {};
    const bearing = report?.verdicts.filter((verdict) => !beside(verdict)) ?? [];
    const now = { trial, phase, error, facts: remembered?.size, cards: JSON.stringify([bearing, phase === "applied"]) };
    inputs.disabled = phase === "reading" || phase === "applying";
    Object.assign(progress, { max: total, value: done });
    if (now.cards !== drawn.cards) fill(cards, bearing.map((verdict) => card(verdict, phase !== "applied", policy)));
    if (["trial", "phase", "error", "facts"].some((name) => now[name] !== drawn[name])) {
      fill(head, trial ? status(trial, progress) : waiting());
      fill(tail, ["ready", "applying", "applied"].includes(phase) && [offer(trial), remainder(report)]);
      if (!inputs.disabled && document.activeElement === document.body) text.focus({ preventScroll: true });
    }
    if (phase === "applied" && drawn.phase === "applying") {
      text.value = "";
      poll().catch(() => {}); // The frame's next poll reports a failure.
    }
    drawn = now;
  }

  if (trial && trial.namespace !== session.namespace) {
    trial.stop.abort();
    trial = null;
  }
  keepDraft(form, draft);
  listen("trial", draw, signal);
  draw();
  fill(root, title, h(".bench", null, form, outcome));
}

function waiting() {
  return h(".state.waiting", null,
    h("h2", null, "No preview yet"),
    h("p", null, "Type or paste something that was said. The preview shows each memory that it bears on, and what is new."),
  );
}

function status(mine, progress) {
  const { phase, report, error, before } = mine;
  const again = () => preview(mine.body, mine.namespace, before, mine.wanted);
  const line = (text, button) => h(".verdict-head", null, h("h2", null, text), button);
  const changed = report && changesOf(report).length;
  const memories = changed ? count(changed, "memory", "memories") : "No memory";
  const unread = report?.unread.length ? ", but not all of it could be read" : "";
  const problem = error && notice("bad", error.message, error.detail, { role: "alert" });
  switch (phase) {
    case "reading":
      return [line("The judge is reading…", h("button", { type: "button", onclick: () => mine.stop.abort() }, "Cancel")), progress];
    case "cancelled":
      return [line("Cancelled", h("button", { type: "button", onclick: again }, "Go on")), notice("warn", "Not all of it was read, and nothing was stored.")];
    case "cleared":
      return mine.body
        ? [line("The preview is out of date", h("button", { type: "button", onclick: again }, "Preview again")), notice("warn", "Something was erased from the store meanwhile.")]
        : [line("Applied"), notice("warn", "Something has been erased from the store since, so the details are no longer shown.")];
    case "failed":
      return failure(error, error.code !== "invalid_input" && again);
    case "applied":
      return [line(unfinished(report) ? "Stored, but not yet judged in full" : `Applied. ${memories} changed${unread}`), unfinished(report), problem];
    default: {
      const button = h("button.primary", { type: "button", disabled: phase === "applying", ...onePress(() => (applying = apply(mine))) }, "Apply");
      return [before && difference(before, report), line(`${memories} would change${unread}`, button), problem];
    }
  }
}

/** The lasting facts in the text that no memory would hold. The offer outlasts Apply. */
function offer(mine) {
  const { facts, outdated, wanted, remembered, phase } = mine;
  const item = (fact) => {
    const words = h("span", null, stored(fact.text), " ", fact.stance !== "settled" && badge(fact.stance, "doubt"));
    if (remembered.has(fact)) return h(".foot", null, words, badge("remembered", "good"));
    if (phase === "applied") {
      const late = () => remember(mine, [fact]).then(() => null, (error) => error).then((error) => advance(mine, { error }));
      return h(".foot", null, words, h("button", { type: "button", ...onePress(late) }, "Remember"));
    }
    const onchange = ({ target }) => (target.checked ? wanted.add(fact.text) : wanted.delete(fact.text));
    return h("label.check", null, h("input", { type: "checkbox", checked: wanted.has(fact.text), disabled: phase !== "ready", onchange }), words);
  };
  return facts.length + outdated.length > 0 && h(".facts.panel", null,
    h("h2.label", null, phase === "applied" ? "New to the store" : "New to the store: tick what to remember"),
    facts.map(item),
    outdated.map(({ text }) => h("p.muted", null, "Changed later in the text, so not offered: ", stored(text))),
  );
}
