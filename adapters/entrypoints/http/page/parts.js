// The pieces that several views show.

import { address, whyAddress } from "./api.js";
import { capital, date, day, h, moment, words } from "./dom.js";

export const LIVE = ["active", "needs_review"];
export const RETIRED = ["superseded", "refuted", "expired", "forgotten"];

const TONES = { active: "good", needs_review: "warn", refuted: "bad", disputed: "doubt", hedged: "doubt", reported: "doubt" };

/** The kinds that aren't served as a fact is, and how they are. */
const KINDS = {
  __proto__: null, // A kind may be any word, even "constructor".
  remark: "A remark: said in passing, and served only when it bears on a question",
  instruction: "A standing instruction: the newest are served whatever the question",
};

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, null, text);

/** A memory's status, and whatever else a reader should know before believing it. */
export function badges(memory) {
  const { status, stance } = memory;
  return h("span.badges", null,
    badge(memory.stale_part ? "superseded in part" : words(status), TONES[status]),
    stance !== "settled" && stance !== status && badge(stance, TONES[stance]),
    KINDS[memory.kind] && badge(memory.kind),
    memory.epistemic !== "world" && badge(words(memory.epistemic)),
    memory.planned_for && badge("planned", "doubt"),
    memory.paused_by.length > 0 && badge("paused", "warn"),
    memory.date_passed && badge("date passed", "warn"),
    memory.frozen && badge("frozen"),
    memory.pinned && badge("pinned"),
    memory.unchecked && badge("unchecked", "warn"),
  );
}

/** Stored text, whose writing direction can't leak into what is around it. */
export const stored = (text) => (text ? h("bdi", null, text) : h("em.muted", null, "Erased"));

/** A memory's text, with its stale clauses struck out. The server joins those with " ... ". */
export function claim(text, stalePart) {
  if (!text || !stalePart) return stored(text);
  const parts = [];
  for (const clause of stalePart.split(" ... ")) {
    const start = text.indexOf(clause);
    if (start < 0) continue;
    parts.push(text.slice(0, start), h("del", { title: "The stale part" }, clause));
    text = text.slice(start + clause.length);
  }
  return h("bdi", null, parts, text);
}

/** The question that a reply answered, or the words that a clause follows. */
export const asked = (context, tag = "p") =>
  context && h(`${tag}.asked`, null, context.trimEnd().endsWith("?") ? ["In reply to: ", stored(context)] : [stored(context), " …"]);

export const whyLink = (memory, ...content) => h("a", { href: whyAddress(memory) }, content);

/** What a memory's dates mean for it, in a few words. */
export function timing({ status, on, planned_for, expires_at, retired_at, date_passed }) {
  if (status === "expired") return retired_at && `Ended ${moment(retired_at)}`;
  if (planned_for) return `Planned for ${day(on ?? planned_for)}`;
  if (expires_at) return `${Date.parse(expires_at) < Date.now() ? "Lapsed" : "Ends"} ${moment(expires_at)}`;
  return on && `${date_passed ? "Was due" : "Means"} ${day(on)}`;
}

/** Whatever else is on record about a memory. */
export function notes(memory) {
  const { namespace } = memory;
  const rows = [
    ["Kind", KINDS[memory.kind]],
    ["Date", timing(memory)],
    ...memory.paused_by.map((other) => ["Paused by", whyLink({ ...other, namespace }, stored(other.text))]),
    ["Organisation", memory.organisation],
    ["Slot", memory.slot],
    ["Authority", memory.authority],
    ...Object.entries(memory.metadata).map(([name, value]) => [name, String(value)]),
  ].filter(([, value]) => value);
  return rows.length > 0 && h("dl.notes", null, rows.map(([name, value]) => [h("dt", null, name), h("dd", null, h("bdi", null, value))]));
}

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

/** `stilltrue check` names a commit as the source, or in what it says of the repository. */
const commitOf = ({ source, text }) =>
  (source === "repository" ? /\(commit ([0-9a-f]+),/.exec(text) : /^commit ([0-9a-f]+)$/.exec(source))?.[1];

export function evidenceCard(selector, evidence, label, ...more) {
  const commit = commitOf(evidence);
  return h(selector, null,
    (label || commit) && h("h2.label", null, label, commit && h("code.commit", null, `commit ${commit}`)),
    asked(evidence.context),
    h("p.claim", null, highlighted(evidence)),
    origin(evidence),
    more,
  );
}

const details = (detail) => detail && h("details", null, h("summary", null, "Details"), h("code", null, detail));

export const notice = (tone, text, detail, properties) => h(`.notice.${tone}`, properties, text, details(detail));

export function empty(title, ...content) {
  return h(".state", null, h("h2", null, title), content);
}

export function failure(error, retry) {
  return h(".state.failed", { role: "alert" },
    h("h2", null, error.code === "not_found" ? "Not found" : "That didn’t work"),
    h("p", null, error.message),
    details(error.detail),
    error.code === "not_found"
      ? h("a.button", { href: address("memories") }, "Browse memories")
      : retry && h("button", { type: "button", onclick: retry }, "Try again"),
  );
}

export const heading = (title, lead, ...tools) =>
  h(".heading", null, h("div", null, h("h1", null, title), h("p.muted", null, lead)), tools);

export const field = (label, control) => h("label.field", null, h("span", null, label), control);

export const readOnly = (what) => empty("Your token may only read", h("p", null, `${what} needs one that may write.`));

export const sentence = (reason) => `${capital(reason)}.`;
