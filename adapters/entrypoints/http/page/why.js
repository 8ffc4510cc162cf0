// Why: one memory's chain of successors, and its timeline with every vote and decision.

import { decide, get, session, why } from "./api.js";
import { date, day, fill, h, toast, words } from "./dom.js";
import { LIVE, badge, badges, highlighted, origin, stored, votes, whyLink } from "./parts.js";

const TONES = {
  Remembered: "good", Confirmed: "good", Kept: "good", Restored: "good",
  SentToReview: "warn", Flagged: "warn", Disputed: "doubt",
  Superseded: "bad", Refuted: "bad", Retired: "bad", Forgotten: "bad", Expired: "bad", Erased: "bad",
};
const DONE = { keep: "Kept.", retire: "Retired.", restore: "Restored.", freeze: "Frozen.", unfreeze: "Unfrozen." };

export async function explain(root, { id, signal, poll }) {
  async function draw() {
    const { memory, steps, successors } = await why(id, signal);
    const earlier = await Promise.all(memory.replaces.map((claim) => get(`memories/${claim.id}`, {}, signal)));
    earlier.sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const chain = [...earlier, memory, ...successors];
    fill(root,
      h("header.subject", null,
        h("p.label", null, "Memory ", h("code", { title: memory.id }, memory.id.slice(0, 8)), badges(memory)),
        h("h1", null, stored(memory.text)),
        memory.excerpt && memory.excerpt !== memory.text && h("blockquote", null, stored(memory.excerpt)),
        h(".foot", null, origin(memory), decisions(memory, act)),
      ),
      chain.length > 1 && h("section", null,
        h("h2", null, "What replaced what"),
        h("ol.chain", null, chain.map((each) => link(each, each === memory))),
      ),
      h("section", null, h("h2", null, "Timeline"), h("ol.timeline", null, steps.map(step))),
    );
  }

  async function act(decision) {
    root.inert = true;
    try {
      await decide(id, decision);
      await Promise.all([draw(), poll()]);
      const undo = decision in DONE && h("button", { type: "button", onclick: () => root.inert || act("undo") }, "Undo");
      toast(DONE[decision] ?? "Undone.", undo);
    } catch (error) {
      if (!signal.aborted) toast(error.message);
    }
    root.inert = false;
  }

  await draw();
}

function decisions(memory, act) {
  if (session.readOnly || memory.erased) return null;
  const button = (decision, label, title) => h("button", { type: "button", title, onclick: () => act(decision) }, label);
  if (!LIVE.includes(memory.status)) return button("restore", "Restore", "It should not have been retired");
  return h(".buttons", null,
    (memory.concerns.length > 0 || memory.rivals.length > 0) && button("keep", "Keep", "It is true"),
    memory.frozen ? button("unfreeze", "Unfreeze", "Let a judge retire it") : button("freeze", "Freeze", "Let no judge retire it"),
    button("retire", "Retire", "It is false"),
  );
}

function link(memory, current) {
  const span = `${day(memory.at)} – ${memory.retired_at ? day(memory.retired_at) : "now"}`;
  const content = [h("span.text", null, stored(memory.text)), h("span.foot", null, h("span.meta", null, span), badges(memory))];
  return h("li", null, current ? h("div", { "aria-current": "true" }, content) : whyLink(memory.id, content));
}

function step(each) {
  const { evidence, other } = each;
  return h(`li.${TONES[each.event] ?? "plain"}`, null,
    h(".when", null, date(each.at ?? each.recorded_at)),
    h(".what", null,
      h("h3", null, each.summary),
      each.why && h("blockquote", null, stored(each.why)),
      other && h("p", null, whyLink(other.id, stored(other.text))),
      each.votes && h(".judgment", null,
        h(".said", null, h("p.claim", null, highlighted(evidence)), origin(evidence), opinions(each)),
        votes(each.votes, each.second_opinion, each.policy),
      ),
    ),
  );
}

function opinions({ judge, disposition, second_disposition: second, stance, votes }) {
  const fact = (name, ...value) => [h("dt", null, name), h("dd", null, value)];
  return h("dl", null,
    fact("Judge", h("code", null, judge)),
    fact("Reading", words(disposition), !votes.readable && [" ", badge("unreadable", "warn")]),
    second && fact("Second opinion", words(second)),
    stance !== "settled" && fact("The evidence is", stance),
  );
}
