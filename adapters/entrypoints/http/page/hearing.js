// One memory of the queue, beside what was said against it, and the decisions that it allows.

import { fetchMemory, session, why } from "./api.js";
import { day, fill, h, keyButton } from "./dom.js";
import { asked, badges, claim, evidenceCard, notes, origin, sentence, stored, whyLink } from "./parts.js";
import { later } from "./passage.js";
import { votes } from "./votes.js";

/**
 * Draws at once from what the queue holds, and adds the votes when they come.
 * `seen` is the memory and its rivals as they were first shown, and `keys` what each letter decides.
 * `refresh` takes the memory from a later queue, so that words which were erased since are gone.
 */
export function hearing(item, { queue, signal, act }) {
  const placed = (other) => ({ ...other, namespace: item.namespace });
  const queued = (rival, queue) => queue.find(({ id }) => id === rival.id);
  const withRivals = (memory, queue) => Promise.all([memory, ...memory.rivals.map((rival) => queued(rival, queue) ?? fetchMemory(placed(rival)))]);
  const seen = withRivals(item, queue);
  const sides = h(".sides");
  const ballot = h(".ballot");
  let drawn = "";

  function draw([item, ...rivals], steps = []) {
    const now = JSON.stringify([item, rivals, steps]);
    if (now === drawn) return;
    drawn = now;
    const latest = item.concerns.at(-1)?.evidence?.observation_id;
    const judged = steps.findLast(({ evidence }) =>
      latest ? evidence?.observation_id === latest : rivals.some((rival) => sameSaying(evidence, rival)));
    fill(sides,
      h("article.side", null,
        h("h2.label", null, "The memory", badges(item)),
        asked(item.context),
        h("p.claim", null, claim(item.text, judged?.stale_part)),
        item.replaces.map((other) => h("p.muted", null, "It replaced: ", whyLink(placed(other), stored(other.text)))),
        later(item, "p.muted"),
        notes(item),
        origin(item),
      ),
      h(".against", null,
        item.concerns.toReversed().map((concern) => against(item, concern)),
        rivals.map((rival, index) => otherClaim(item, rival, rivals.length > 1 ? `Claim ${index + 2}` : "The other claim", steps)),
      ),
    );
    fill(ballot, judged?.votes && [h("h2.label", null, "How the judge voted"), votes(judged.votes, judged.second_opinion, judged.policy)]);
  }

  // The frame reports a server that doesn't answer, and its next poll brings another try.
  const complete = (memories) => Promise.all([memories, why(item, signal)]).then(([all, { steps }]) => draw(all, steps), () => {});
  draw([item, ...item.rivals.map((rival) => queued(rival, queue) ?? placed(rival))]);
  complete(seen);

  const choices = session.readOnly ? [] : decisions(item, act);
  const reasons = new Set(item.concerns.map((concern) => sentence(concern.reason)));
  if (item.rivals.length) reasons.add("These claims disagree. Keep one, and the other ends.");
  return {
    seen,
    refresh: (memory, queue) => complete(withRivals(memory, queue)),
    keys: Object.fromEntries(choices.map(([, letter, run]) => [letter?.toLowerCase(), run])),
    content: [
      h(".reason", null,
        h(".foot", null, h("h2.label", null, "Why it’s here"), whyLink(item, "See why")),
        [...reasons].map((reason) => h("p", null, reason)),
      ),
      sides,
      h(".actions", null,
        session.readOnly && h("p.muted", null, "Your token may only read, so you can’t decide."),
        choices.map((choice) => keyButton(...choice)),
        choices.length < 3 && h("span.hint", null, h("kbd", null, "←"), h("kbd", null, "→"), " to move"),
      ),
      ballot,
    ],
  };
}

function decisions(item, act) {
  const { length } = item.rivals;
  return [
    ["Keep the memory", "K", () => act("keep"), "button.primary"],
    ...item.rivals.map((_, index) => [length > 1 ? `Keep claim ${index + 2}` : "Keep the other", length === 1 ? "O" : null, () => act("keep", { which: index + 1 })]),
    ...(length ? [[length > 1 ? "All are true" : "Both are true", "B", () => act("keep", { both: true })]] : []),
    ["Retire it", "R", () => act("retire"), "button.danger"],
  ];
}

const sameSaying = (evidence, memory) => evidence?.at === memory.at && evidence?.text?.includes(memory.text);

function against(item, { rule, evidence, reason }) {
  if (evidence) return evidenceCard("article.side", evidence, "The evidence");
  const [label, ...words] = {
    document: () => ["The document", stored(item.document_name), " no longer says: ", h("mark", null, stored(item.excerpt ?? item.text))],
    lapsed: () => ["The calendar", "Its date has passed: ", h("mark", null, day(item.on ?? item.expires_at))],
  }[rule]?.() ?? ["What happened", sentence(reason)];
  return h("article.side", null, h("h2.label", null, label), h("p.claim", null, words));
}

/** The rival's words, within the message that they came from, and what else keeping it would settle. */
function otherClaim(item, rival, name, steps) {
  const said = steps.findLast(({ evidence }) => sameSaying(evidence, rival))?.evidence;
  const [before, ...after] = said?.text.split(rival.text) ?? [];
  const unseen = (rival.rivals ?? []).filter(({ id }) => ![item, ...item.rivals].some((other) => other.id === id));
  return h("article.side", null,
    h("h2.label", null, name, rival.status && badges(rival)),
    asked(rival.context),
    h("p.claim", null, h("bdi", null, before, h("mark", null, stored(rival.text)), after.join(rival.text))),
    unseen.map((other) => h("p.muted", null, "To keep it also ends: ", stored(other.text))),
    rival.concerns?.map(({ reason, evidence }) => h("p.muted", null, "In review too: ", evidence ? stored(evidence.text) : reason)),
    h(".foot", null, rival.status && origin(rival), whyLink(rival, "Open")),
  );
}
