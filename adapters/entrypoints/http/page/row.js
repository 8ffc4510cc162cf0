// A memory as one row of a list.

import { whyAddress } from "./api.js";
import { date, h } from "./dom.js";
import { later } from "./passage.js";
import { LIVE, asked, badges, claim, stored, timing } from "./parts.js";

/** `action` is a button to put beside it. */
export function row(memory, { action } = {}) {
  const ended = !LIVE.includes(memory.status) && !memory.stale_part;
  const [replaced] = memory.replaces;
  const [pause] = memory.paused_by;
  const dated = timing(memory);
  return h("li", null,
    h(ended ? "a.row.retired" : "a.row", { href: whyAddress(memory) },
      h("span.text", null,
        asked(memory.context, "span"),
        h("span.words", null, claim(memory.text, memory.stale_part)),
        replaced && h("span.replaced", null, "Replaced: ", stored(replaced.text)),
        pause && h("span.replaced", null, "For now: ", stored(pause.text)),
        later(memory, "span.replaced"),
        dated && h("span.replaced", null, dated),
      ),
      badges(memory),
      h("span.meta", null, memory.speaker && h("bdi", null, memory.speaker), h("bdi", null, memory.source), date(memory.at)),
    ),
    action,
  );
}
