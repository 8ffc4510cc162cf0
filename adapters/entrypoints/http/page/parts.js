// The pieces that several views show.

import { address } from "./api.js";
import { capital, date, h, words } from "./dom.js";

export const LIVE = ["active", "needs_review"];
export const RETIRED = ["superseded", "refuted", "expired", "forgotten"];

const TONES = { active: "good", needs_review: "warn", refuted: "bad", disputed: "doubt", hedged: "doubt", reported: "doubt" };

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);

/** A memory's status, and whatever else a reader should know before believing it. */
export function badges(memory) {
  const { status, stance } = memory;
  return h("span.badges", null,
    badge(words(status), TONES[status]),
    stance !== "settled" && stance !== status && badge(stance, TONES[stance]),
    memory.epistemic !== "world" && badge(words(memory.epistemic)),
    memory.frozen && badge("frozen"),
    memory.unchecked && badge("unchecked", "warn"),
  );
}

/** Stored text, whose writing direction can't leak into what is around it. */
export const stored = (text) => (text ? h("bdi", null, text) : h("em.muted", null, "Erased"));

export const whyLink = (id, ...content) => h("a", { href: address(`why/${id}`) }, content);

/** Who said it, where and when. */
export function origin({ source, speaker, at, trusted }) {
  return h("p.meta", null,
    speaker && h("bdi", null, speaker),
    h("bdi", null, source),
    date(at),
    trusted === false && badge("untrusted", "bad"),
  );
}

/** The evidence with its deciding sentence marked. The span counts code points, not UTF-16 units. */
export function highlighted({ text, span: [start, end] }) {
  if (!text) return stored(text);
  const points = [...text];
  const part = (from, to) => points.slice(from, to).join("");
  return h("bdi", null, part(0, start), h("mark", null, part(start, end)), part(end));
}

export function empty(title, ...content) {
  return h(".state", null, h("h2", null, title), content);
}

export function failure(error, retry) {
  return h(".state.failed", { role: "alert" },
    h("h2", null, error.status === 404 ? "Not found" : "That didn’t work"),
    h("p", null, error.message),
    error.status === 404
      ? h("a.button", { href: address("memories") }, "Browse memories")
      : retry && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

export const heading = (title, lead, ...tools) =>
  h(".heading", null, h("div", null, h("h1", null, title), h("p.muted", null, lead)), tools);

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export const sentence = (reason) => `${capital(reason)}.`;

const VOTES = [
  ["bears", "Bears on it", (p) => [p.bears_min]],
  ["still_true", "Still true", (p) => [p.contradict_max - p.margin, p.confirm_min + p.margin]],
  ["directive", "Is an order", (p) => [p.directive_min]],
  ["hypothetical", "Asks or plans", (p) => [p.hypothetical_min]],
  ["replaces", "A new value", (p) => [p.replace_min]],
  ["partial", "Only a detail", (p) => [p.partial_min]],
];

/** Each vote as a bar, with a tick at each threshold, and the second opinion beneath it. */
export function votes(first, second, policy) {
  const row = ([name, label, thresholds]) => {
    const values = [first[name], second?.[name]].filter((value) => value != null);
    const ticks = thresholds(policy);
    const shown = (list, between) => list.map((value) => value.toFixed(2)).join(between);
    const told = `${label}: ${shown(values, ", second opinion ")}; threshold ${shown(ticks, " and ")}`;
    return h(".vote", { role: "img", "aria-label": told, title: told },
      h("span", null, label),
      h("span.track", null,
        values.map((value, index) => h(index ? "span.bar.second" : "span.bar", { vars: { "--at": value } })),
        ticks.map((tick) => h("span.tick", { vars: { "--at": tick } })),
      ),
      h("span.number", null, values[0].toFixed(2), values.length > 1 && h("span.muted", null, ` / ${values[1].toFixed(2)}`)),
    );
  };
  return h(".votes", null,
    VOTES.filter(([name]) => first[name] != null).map(row),
    h("p.legend", { "aria-hidden": "true" },
      h("span.first", null, "Vote"),
      second && h("span.second", null, "Second opinion"),
      h("span.threshold", null, "Threshold"),
    ),
  );
}
