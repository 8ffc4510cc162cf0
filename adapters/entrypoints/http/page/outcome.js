// What evidence does, or would do, to each memory.

import { count, day, h } from "./dom.js";
import { asked, badge, claim, highlighted, notice, sentence, stored, whyLink } from "./parts.js";
import { votes } from "./votes.js";

// What would be done, what was done, and its colour.
const ACTIONS = {
  none: ["would be left alone", "left alone", "plain"],
  confirm: ["would be confirmed", "confirmed", "good"],
  note: ["would get a note", "noted", "plain"],
  review: ["would go to review", "sent to review", "warn"],
  dispute: ["would be disputed", "disputed", "doubt"],
  pause: ["would be paused", "paused", "warn"],
  supersede: ["would be superseded", "superseded", "bad"],
  refute: ["would be refuted", "refuted", "bad"],
};

export const changesOf = ({ verdicts }) => verdicts.filter(({ action }) => !["none", "confirm", "note"].includes(action));

export const notedOf = ({ verdicts }) => verdicts.filter(({ action }) => action === "note");

/** The evidence says nothing of the memory, or only nothing against it. */
export const beside = ({ disposition, action, rule }) => disposition === "unrelated" || (action === "none" && ["confirmed", "answered"].includes(rule));

const link = (verdict, ...content) => whyLink({ id: verdict.memory_id }, ...content);

/** With the `policy`, it shows the votes too. */
export function card(verdict, dryRun, policy) {
  const [would, did, tone] = ACTIONS[verdict.action];
  const how = verdict.due ? ` on ${day(verdict.due)}` : verdict.survivor_ids.length ? " in part" : "";
  const label = dryRun ? would : verdict.due ? `to be ${did}` : did;
  return h("article.verdict", null,
    h(".foot", null, h("p.claim", null, link(verdict, claim(verdict.text, verdict.stale_part))), badge(label + how, tone)),
    asked(verdict.evidence?.context),
    verdict.evidence?.text && h("blockquote", null, highlighted(verdict.evidence)),
    h("p.muted", null, sentence(verdict.reason)),
    policy && verdict.votes && h("details", null, h("summary", null, "Votes"), votes(verdict.votes, verdict.second_opinion, policy)),
  );
}

export const unfinished = ({ pending, error }) =>
  (pending > 0 || error) && notice("bad", "The judge hasn’t finished, so more may change. The server keeps trying.", error);

/** What a report didn't bear on, or couldn't read. */
export function remainder({ verdicts, unread, screened_out }) {
  const unrelated = verdicts.filter(beside);
  return [
    unread.map((text) => notice("warn", ["The judge couldn’t read ", text === null ? "a passage." : stored(text)])),
    unrelated.length > 0 && h("details", null,
      h("summary", null, `${count(unrelated.length, "memory", "memories")} judged unrelated`),
      h("ul", null, unrelated.map((verdict) => h("li", null, link(verdict, stored(verdict.text))))),
    ),
    screened_out > 0 && h("p.muted", null, `${count(screened_out, "other memory was", "other memories were")} too far off to judge.`),
  ];
}

/** How a new preview differs from the one that the reader was about to apply. */
export function difference(before, after) {
  const [was, now] = [before, after].map((report) => new Map(changesOf(report).map((each) => [each.memory_id, each])));
  const lines = [...new Map([...was, ...now])].flatMap(([id, verdict]) => {
    const [old, fresh] = [was, now].map((each) => each.get(id)?.action ?? "none");
    return old === fresh ? [] : h("li", null, link(verdict, stored(verdict.text)), ` now ${ACTIONS[fresh][0]}`, was.has(id) && `, not ${ACTIONS[old][1]}`, ".");
  });
  return h(".notice.warn.difference", { role: "alert" },
    h("strong", null, "The store has changed since your preview, so nothing was applied."),
    h("ul", null, lines),
  );
}
