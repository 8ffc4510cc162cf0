// Review: one memory at a time, beside what was said against it.

import { address, decide, session, why } from "./api.js";
import { fill, h, onKeys, toast } from "./dom.js";
import { badge, badges, empty, failure, field, heading, highlighted, origin, sentence, stored, votes, whyLink } from "./parts.js";

const DONE = { keep: "Kept", retire: "Retired" };

export async function review(root, { queue, signal, poll }) {
  const body = h("div");
  const detail = h("section.detail", { "aria-label": "The memory under review" });
  const undoable = [];
  let items = [];
  let chosen = null; // The id that the reader asked for.
  let shown = null; // The memory on screen, which is the only one that a key may decide.
  let busy = false;
  let drawn = "";

  async function update(next, { force = false } = {}) {
    const index = Math.max(0, items.findIndex((item) => item.id === chosen));
    const gone = chosen && !next.data.some((item) => item.id === chosen);
    queue = next;
    items = oncePerDispute(next.data, chosen);
    if (!force && JSON.stringify(next) === drawn) return;
    drawn = JSON.stringify(next);
    // Another memory must not slip under a finger that is about to press a key.
    if (gone && !force && items.length) return settledElsewhere();
    await choose(items.find((item) => item.id === chosen) ?? items[Math.min(index, items.length - 1)]);
  }

  async function choose(item) {
    [chosen, shown] = [item?.id, null];
    if (!item) return fill(body, allClear());
    drawQueue();
    try {
      const [own, ...rivals] = await Promise.all([item, ...item.rivals].map(({ id }) => why(id, signal)));
      if (chosen !== item.id) return;
      fill(detail, comparison(item, own, rivals), actions(item));
      shown = item;
    } catch (error) {
      if (chosen === item.id) fill(detail, failure(error, () => choose(item)));
    }
  }

  function drawQueue() {
    const focused = document.activeElement.closest(".queue");
    const list = h("nav.queue", { "aria-label": "Review queue" },
      items.map((item) => entry(item, item.id === chosen, () => choose(item))),
      queue.more && h("p.muted", null, "More follow as you clear these."),
    );
    fill(body, h(".split", null, list, detail));
    const current = list.querySelector("[aria-current]");
    if (!current) return;
    list.scrollTo(current.offsetLeft - 16, current.offsetTop - list.clientHeight / 2);
    if (focused) current.focus({ preventScroll: true });
  }

  function settledElsewhere() {
    shown = null;
    drawQueue();
    fill(detail, empty("This one was just settled",
      h("p", null, "Another person, or new evidence, got there first. ", whyLink(chosen, "See why")),
      h("button", { type: "button", onclick: () => move(1) }, "Next"),
    ));
  }

  function move(step) {
    const next = items[Math.max(0, items.findIndex((item) => item.id === chosen) + step)];
    if (next && next.id !== chosen && !busy) choose(next);
  }

  /** Sends one decision at a time, then shows the queue as the server now has it. */
  async function send(id, decision, done) {
    if (busy) return;
    busy = true;
    try {
      await decide(id, decision);
      signal.throwIfAborted();
      shown = null;
      done();
      await update(await poll(), { force: true });
    } catch (error) {
      if (!signal.aborted) toast(error.message, undoButton());
    } finally {
      busy = false;
    }
  }

  function act(decision) {
    const item = shown;
    if (!item || session.readOnly) return;
    send(item.id, decision, () => {
      undoable.push(item);
      toast([`${DONE[decision]}: `, stored(item.text)], undoButton());
    });
  }

  function undo() {
    const item = undoable.at(-1);
    if (!item) return;
    send(item.id, "undo", () => {
      undoable.pop();
      chosen = item.id;
      toast(["Back in review: ", stored(item.text)], undoButton());
    });
  }

  const key = (label, letter, onclick, style = "button") =>
    h(style, { type: "button", onclick, "aria-keyshortcuts": letter }, label, h("kbd", { "aria-hidden": "true" }, letter));
  const undoButton = () => undoable.length > 0 && key("Undo", "U", undo);

  function actions(item) {
    return h(".actions", null,
      session.readOnly
        ? h("p.muted", null, "Your token may only read, so you can’t decide.")
        : [key("Keep the memory", "K", () => act("keep"), "button.primary"), key("Retire it", "R", () => act("retire"), "button.danger")],
      h("span.spacer"),
      items.length > 1 && h("span.hint", null, h("kbd", null, "←"), h("kbd", null, "→"), " to move"),
      whyLink(item.id, "See why"),
    );
  }

  onKeys({ k: () => act("keep"), r: () => act("retire"), u: undo, arrowright: () => move(1), arrowleft: () => move(-1) }, signal);
  document.addEventListener("queue", (event) => busy || update(event.detail), { signal });
  fill(root, heading("Review", "These memories are still served, with a mark, until someone decides.", signature()), body);
  await update(queue);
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

function signature() {
  const oninput = (event) => localStorage.setItem("name", event.target.value);
  const input = h("input", { value: localStorage.getItem("name"), placeholder: "Your name", maxlength: 100, oninput });
  return !session.readOnly && field("Deciding as", input);
}

function entry(item, current, onclick) {
  const rule = item.concerns.at(-1)?.rule;
  return h("button", { type: "button", onclick, "aria-current": current && "true" },
    h("span.text", null, stored(item.text)),
    h("span.meta", null,
      rule ? badge(rule === "untrusted" ? "untrusted source" : "needs review", "warn") : badge("disputed", "doubt"),
      h("bdi", null, item.source),
    ),
  );
}

function comparison(item, own, rivals) {
  const reasons = new Set(item.concerns.map((concern) => sentence(concern.reason)));
  if (rivals.length) reasons.add("These claims disagree, and neither is certain enough to win. Your decision settles both.");
  const latest = item.concerns.at(-1)?.evidence?.observation_id;
  const judged = own.steps.findLast(({ evidence }) =>
    latest ? evidence?.observation_id === latest : rivals.some(({ memory }) => sameSaying(evidence, memory)));
  return [
    h(".reason", null, h("h2.label", null, "Why it’s here"), [...reasons].map((reason) => h("p", null, reason))),
    h(".sides", null,
      h("article.side", null,
        h("h2.label", null, "The memory", badges(item)),
        h("p.claim", null, stored(item.text)),
        item.replaces.map((claim) => h("p.muted", null, "It replaced: ", whyLink(claim.id, stored(claim.text)))),
        origin(item),
      ),
      h(".against", null,
        item.concerns.toReversed().map(({ evidence }) => concern(item, evidence)),
        rivals.map((rival) => otherClaim(rival, own)),
      ),
    ),
    judged && h(".ballot", null,
      h("h2.label", null, "How the judge voted"),
      votes(judged.votes, judged.second_opinion, judged.policy),
    ),
  ];
}

const sameSaying = (evidence, memory) => evidence?.at === memory.at && evidence.text?.includes(memory.text);

function concern(item, evidence) {
  if (!evidence) {
    return h("article.side", null,
      h("h2.label", null, "The document"),
      h("p.claim", null, stored(item.document_name), " no longer says: ", h("mark", null, stored(item.excerpt))),
    );
  }
  return h("article.side", null, h("h2.label", null, "The evidence"), h("p.claim", null, highlighted(evidence)), origin(evidence));
}

/** The rival's words, within the message that they came from if that says more. */
function otherClaim({ memory }, own) {
  const said = own.steps.findLast(({ evidence }) => sameSaying(evidence, memory));
  return h("article.side", null,
    h("h2.label", null, "The other claim", badges(memory)),
    h("p.claim", null, said ? highlighted(said.evidence) : stored(memory.text)),
    h(".foot", null, origin(memory), whyLink(memory.id, "Open")),
  );
}

function allClear() {
  return empty("Nothing to review",
    h("p", null, "A memory lands here when evidence casts doubt on it but isn’t enough to retire it."),
    h("a.button", { href: address("memories") }, "Browse memories"),
  );
}
