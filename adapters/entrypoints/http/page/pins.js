// Rows of memories that can be pinned and unpinned where they stand.

import { session } from "./api.js";
import { h, onePress } from "./dom.js";
import { LIVE } from "./parts.js";
import { row } from "./row.js";

/** `act` is given the memory, and "pin" or "unpin". */
export function pinnable(memories, act) {
  const button = (memory) => {
    const [decision, label, title] = memory.pinned ? ["unpin", "Unpin", "Serve it only when it bears on the question"] : ["pin", "Pin", "Serve it in every recall"];
    return h("button", { type: "button", title, "data-memory": memory.id, ...onePress(() => act(memory, decision)) }, label);
  };
  const allowed = (memory) => !session.readOnly && LIVE.includes(memory.status);
  return h("ol.rows.pinnable", null, memories.map((memory) => row(memory, { action: allowed(memory) && button(memory) })));
}
