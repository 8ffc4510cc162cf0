// What was said around a memory: its passage in a chat, and later words that hint at a change.

import { day, h } from "./dom.js";
import { stored, whyLink } from "./parts.js";

/** A memory among the statements on either side of it. A question there is no memory, and has no id. */
export function passage(memory) {
  const { before, after, namespace } = memory;
  if (!before.length && !after.length) return null;
  const name = ({ speaker }) => speaker && h("span.muted", null, stored(speaker), ": ");
  const neighbour = (each) => h("li", null, name(each), each.id ? whyLink({ ...each, namespace }, stored(each.text)) : stored(each.text));
  return h("section.panel.said.passage", null,
    h("h2.label", null, "Its passage"),
    h("ol", null,
      before.map(neighbour),
      h("li", { "aria-current": "true" }, name(memory), h("mark", null, stored(memory.text))),
      after.map(neighbour),
    ),
  );
}

/** A memory's notes, each with its day, and with its speaker if that is someone else. */
export const later = ({ notes, speaker }, selector) =>
  notes.map((note) => h(selector, null,
    `Later, ${day(note.said_on)}`,
    note.speaker && note.speaker !== speaker && [", from ", stored(note.speaker)],
    ": ",
    stored(note.text),
  ));
