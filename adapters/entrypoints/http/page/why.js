// Why: one memory's chain of successors, and its timeline with every vote and decision.

import { fetchMemory, session, why } from "./api.js";
import { follow, stepsAfter } from "./changes.js";
import { answered, decide, signature, signatures, tellLater, undo } from "./decisions.js";
import { date, day, fill, h, listen, onKeys, onePress, words } from "./dom.js";
import { LIVE, asked, badge, badges, claim, evidenceCard, notes, notice, origin, stored, whyLink } from "./parts.js";
import { passage } from "./passage.js";
import { votes } from "./votes.js";

const TONES = {
  Remembered: "good", Confirmed: "good", Kept: "good", Restored: "good", Reconciled: "good",
  SentToReview: "warn", Flagged: "warn", Paused: "warn", Disputed: "doubt", Challenged: "doubt",
  Superseded: "bad", Refuted: "bad", Retired: "bad", Overruled: "bad", Forgotten: "bad", Expired: "bad", Erased: "bad",
};

export async function explain(root, { id, state, signal, poll }) {
  const news = h(".stack", { "aria-live": "polite" });
  const signed = h(".signed", null, signature());
  const body = h(".why");
  let seen = null; // The version that the reader knows of, and how many requests this tab had sent by then.
  let last = null; // What is on screen, and the memories around it by id.
  let drawing = Promise.resolve();
  const behind = h(".stack");

  async function draw() {
    await answered();
    const sent = signatures.length;
    const told = await why({ id }, signal);
    const { memory, steps, successors } = told;
    const linked = [...memory.replaces, ...memory.rivals].map((other) => other.id);
    const ids = new Set([...linked, ...memory.survivor_ids, ...(last?.around.keys() ?? [])]);
    const others = await Promise.all([...ids].map((id) => fetchMemory({ id }, signal)));
    const around = new Map([...others, ...successors].map((other) => [other.id, other]));
    const ours = signatures.slice(seen?.sent);
    const unseen = seen ? stepsAfter(steps, seen.version).filter(({ by }) => by && !ours.includes(by)) : [];
    if (!unseen.length) seen = { version: memory.version, sent };
    const goOn = () => {
      seen = { version: memory.version, sent };
      redraw().catch(() => {}); // The frame's next poll reports a failure.
    };
    const shown = JSON.stringify([told, others, unseen]);
    if (shown === last?.shown) return;
    const also = last && last.version !== memory.version && alsoChanged(last.around, around);
    if (also) fill(news, also);
    last = { shown, around, version: memory.version, memory };

    const of = (claims) => claims.map((other) => around.get(other.id ?? other));
    const earlier = of(memory.replaces).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
    const chain = [...earlier, memory, ...successors.filter((other) => !memory.survivor_ids.includes(other.id))];
    const section = (title, style, memories) => h("section", null, h("h2", null, title), h(style, null, memories.map((each) => link(each, each === memory))));
    const place = buttons().indexOf(document.activeElement);
    fill(body,
      h("header.subject", null,
        h("p.label", null, "Memory ", h("code", { title: memory.id }, memory.id.slice(0, 8)), badges(memory)),
        asked(memory.context),
        h("h1", null, claim(memory.text, memory.stale_part)),
        memory.excerpt && memory.excerpt !== memory.text && h("blockquote", null, stored(memory.excerpt)),
        notes(memory),
        h(".foot", null, origin(memory), !unseen.length && decisions(memory, (...how) => act([memory, ...of(memory.rivals)], ...how))),
        unseen.length > 0 && decidedMeanwhile(unseen, goOn),
        news,
      ),
      passage(memory),
      memory.closed_by && evidenceCard("section.panel.said", memory.closed_by, "What ended it"),
      memory.notes.map((note) => evidenceCard("section.panel.said", note.evidence, "Said later, and may mean a change")),
      memory.survivor_ids.length > 0 && section("What stayed true", "ol.chain.loose", of(memory.survivor_ids)),
      memory.rivals.length > 0 && section("In dispute with", "ol.chain.loose", of(memory.rivals)),
      chain.length > 1 && section("What replaced what", "ol.chain", chain),
      h("section", null, h("h2", null, "Timeline"), h("ol.timeline", null, steps.map(step))),
    );
    if (place >= 0) focusAt(place);
  }

  /** Says that what is on screen couldn't be read again. The failure makes the next poll try once more. */
  function fellBehind(error) {
    if (!behind.firstChild) fill(behind, notice("bad", `What you see may be out of date. ${error.message}`, error.detail, { role: "alert" }));
    throw error;
  }

  const redraw = () => (drawing = drawing.catch(() => {}).then(draw).then(() => fill(behind), fellBehind));
  const buttons = () => [...body.querySelectorAll(".subject button")];
  const focusAt = (place) => (buttons()[place] ?? buttons()[0] ?? root.closest("main"))?.focus({ preventScroll: true });

  async function act(memories, decision, options) {
    const place = buttons().indexOf(document.activeElement);
    root.inert = true;
    fill(news);
    const error = await decide(memories, decision, options).catch((error) => error);
    if (signal.aborted) return error && tellLater(memories[0], error);
    await redraw().catch(() => {}); // The poll below tries again.
    if (error) fill(news, notice("bad", `Your decision was not saved. ${error.message}`, error.detail, { role: "alert" }));
    root.inert = false;
    focusAt(place);
    poll().catch(() => {}); // The frame's next poll reports a failure.
  }

  await draw();
  fill(root, behind, signed, body);
  onKeys({ u: undo }, signal);
  listen("erased", () => fill(news), signal);
  follow(state.status, signal, () => [last.memory, ...last.around.values()], redraw);
}

/** It stands in for the buttons, so that no click overrules a decision that the reader hasn't seen. */
function decidedMeanwhile(steps, goOn) {
  return h(".notice.warn.foot.meanwhile", { role: "status" },
    h("span", null, "While you had this open: ", h("strong", null, steps.map(({ summary }) => `${summary}.`).join(" "))),
    h("button", { type: "button", onclick: goOn }, "Go on"),
  );
}

function standing({ status, rivals }) {
  if (status === "forgotten") return "was withdrawn, and is no longer served";
  if (!LIVE.includes(status)) return `is ${status}, and no longer served`;
  return rivals.length ? "is served, as disputed" : "is served";
}

function alsoChanged(before, after) {
  const changed = [...after.values()].filter((now) => !before.has(now.id) || standing(before.get(now.id)) !== standing(now));
  return changed.length > 0 && h(".notice.warn.difference", null,
    h("strong", null, "That also changed:"),
    h("ul", null, changed.map((memory) => h("li", null, whyLink(memory, stored(memory.text)), ` ${standing(memory)}.`))),
  );
}

function decisions(memory, act) {
  if (session.readOnly || memory.erased) return null;
  const button = (decision, label, title, options) => h("button", { type: "button", title, ...onePress(() => act(decision, options)) }, label);
  if (!LIVE.includes(memory.status)) return button("restore", "Restore", "It should not have been retired");
  const disputed = memory.rivals.length > 0;
  return h(".buttons", null,
    (memory.concerns.length > 0 || disputed) && button("keep", "Keep", disputed ? "It is true, so its rivals end" : "It is true"),
    disputed && button("keep", "Both are true", "They don’t conflict", { both: true }),
    memory.frozen ? button("unfreeze", "Unfreeze", "Let a judge retire it") : button("freeze", "Freeze", "Let no judge retire it"),
    memory.pinned ? button("unpin", "Unpin", "Serve it only when it bears on the question") : button("pin", "Pin", "Serve it in every recall"),
    button("retire", "Retire", "It is false"),
  );
}

function link(memory, current) {
  const span = `${day(memory.at)} – ${memory.retired_at ? day(memory.retired_at) : "now"}`;
  const text = h("span.text", null, asked(memory.context, "span"), claim(memory.text, memory.stale_part));
  const content = [text, h("span.foot", null, h("span.meta", null, span), badges(memory))];
  return h("li", null, current ? h("div", { "aria-current": "true" }, content) : whyLink(memory, content));
}

function step(each) {
  const { evidence, other } = each;
  return h(`li.${TONES[each.event] ?? "plain"}`, null,
    h(".when", null, date(each.at ?? each.recorded_at)),
    h(".what", null,
      h("h3", null, each.summary),
      each.why && h("blockquote", null, stored(each.why)),
      other && h("p", null, whyLink(other, stored(other.text))),
      each.judge && h(".judgment", null,
        evidenceCard(".said", evidence, null, opinions(each)),
        each.votes && votes(each.votes, each.second_opinion, each.policy),
      ),
    ),
  );
}

function opinions({ judge, disposition, second_disposition: second, dissent, stance, votes, stale_part }) {
  const fact = (name, ...value) => [h("dt", null, name), h("dd", null, value)];
  return h("dl.notes", null,
    stale_part && fact("Only about", stored(stale_part)),
    fact("Judge", h("code", null, judge)),
    fact("Reading", words(disposition), votes && !votes.readable && [" ", badge("unreadable", "warn")]),
    second && fact("Second opinion", words(second)),
    dissent && fact("Dissent", words(dissent)),
    stance !== "settled" && fact("The evidence is", stance),
  );
}
