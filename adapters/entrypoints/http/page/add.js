// Add: one memory, or a pasted chat.

import { newKey, post, session } from "./api.js";
import { readChat } from "./chat.js";
import { count, fill, h, listen, toast } from "./dom.js";
import { quote } from "./erasures.js";
import { keepDraft, kept } from "./kept.js";
import { card, changesOf, notedOf, unfinished } from "./outcome.js";
import { failure, field, heading, notice, readOnly, whyLink } from "./parts.js";
import { row } from "./row.js";

const drafts = { memory: kept("memory", {}), chat: kept("chat", {}) };

export async function add(root, { poll, signal }) {
  const title = heading("Add", "Older memories are checked against what you add.");
  fill(root, title, session.readOnly ? readOnly("Adding") : addForms(poll, signal));
}

export function addForms(poll, signal) {
  const outcome = h("section.outcome", { "aria-live": "polite" });
  const records = h(".stack"); // The part of the outcome that shows stored text.
  let erasures = 0;
  listen("erased", () => {
    erasures++;
    fill(records);
  }, signal);

  /** `store` gives what was heard. A retry of the same words has the same key, so it is done once. */
  function form(name, store, text, label, ...rest) {
    const inputs = h("fieldset", null, field(label, text), rest);
    const element = h("form.panel", { onsubmit: (event) => (event.preventDefault(), send()), oninput: () => (key = newKey()) }, inputs);
    const save = keepDraft(element, drafts[name]);
    let key = newKey();

    async function send() {
      const values = Object.fromEntries(new FormData(element));
      inputs.disabled = true;
      fill(outcome, h(".state", null, h(".spinner"), h("p", null, "Reading it…")));
      try {
        const before = erasures;
        const heard = await store(values, { key });
        text.value = "";
        text.dispatchEvent(new Event("input", { bubbles: true }));
        save();
        fill(records, erasures === before && changes(heard));
        fill(outcome, h("h2", null, headline(heard)), unfinished(heard), records, orders(heard), omissions(heard));
        await poll().catch(() => {}); // The frame's next poll reports a failure.
        toast(headline(heard));
      } catch (error) {
        fill(outcome, failure(error, error.code && error.code !== "invalid_input" && send));
      }
      inputs.disabled = false;
      outcome.scrollIntoView({ block: "nearest" });
    }
    return element;
  }

  const source = (value) => field("Source", h("input", { name: "source", value, required: true }));
  const memory = h("textarea", { name: "text", rows: 6, required: true, placeholder: "Deploys run at 14:00 UTC." });
  const chat = h("textarea", { name: "text", rows: 6, required: true, placeholder: "Assistant: Are you still in Leeds?\nUser: No, Bristol since May." });
  const turns = h("p.muted", { role: "status" });
  const forms = h(".pair.forms", null,
    form("memory", remember, memory, "A memory", h(".foot", null, source("user"), h("button.primary", null, "Remember"))),
    form("chat", hear, chat, "A chat", turns, h(".foot", null, source("chat"), h("button.primary", null, "Listen"))),
  );
  const describe = () => fill(turns, speakers(chat.value));
  chat.addEventListener("input", describe);
  describe();
  return h(".adding", null, forms, outcome);
}

async function remember({ text, source }, options) {
  const memory = await post("memories", { text: text.trim(), source }, options);
  const { pending = 0, error } = memory.report ?? {};
  return { memories: [memory], reports: memory.report ? [memory.report] : [], forget: [], forgotten: [], questions: [], retracted: [], skipped: [], pending, error };
}

const hear = ({ text, source }, options) => post("listen", { messages: readChat(text), source }, options);

/** How a paste was understood, so that a misread one is seen before it is stored. */
function speakers(text) {
  try {
    const names = readChat(text).map((message) => message.name ?? message.role ?? "unknown");
    const each = [...Map.groupBy(names, String)].map(([name, turns]) => `${name} (${turns.length})`);
    return names.length > 0 && `${count(names.length, "turn")}: ${each.slice(0, 6).join(", ")}${each.length > 6 ? ", …" : ""}`;
  } catch (error) {
    return error.message;
  }
}

function headline({ memories, reports, forgotten, pending, error }) {
  const stored = `${count(memories.length, "memory", "memories")} stored`;
  if (pending || error) return `${stored}, but not yet judged`;
  if (!reports.length && !memories.length) return "Nothing new: the user’s turns were heard before, or there are none";
  const changed = reports.flatMap(changesOf).length + forgotten.length;
  return changed ? `${stored}, and ${changed.toLocaleString()} changed` : stored;
}

const changes = ({ memories, reports }) => [
  h("ol.rows", null, memories.map(row)),
  [...reports.flatMap(changesOf), ...reports.flatMap(notedOf)].map((verdict) => card(verdict, false)),
];

/** What came of the user's orders to forget. */
function orders({ forget, forgotten, questions }) {
  const lead = ({ id }) =>
    forgotten.some((each) => each.id === id) ? "Forgotten, as the user asked: " : "The user asked to have this forgotten, and it wasn’t yet: ";
  return [
    forget.map((memory) => notice("warn", [lead(memory), whyLink(memory, quote(memory))])),
    questions.map((question) => notice("warn", ["To ask the user: ", h("bdi", null, question)])),
  ];
}

const SKIPS = {
  erased: "in the place of an erased turn",
  retry: "taken for a retry",
  unknown_kind: "of an unknown kind",
};

/** What was sent, but not heard or not read, and what an edit took back. */
function omissions({ retracted, skipped, reports }) {
  const unread = reports.flatMap((report) => report.unread).length;
  const groups = [...Map.groupBy(skipped, ({ reason }) => reason)];
  return [
    groups.map(([reason, some]) => notice("warn", `Skipped ${count(some.length, "message")} ${SKIPS[reason]}.`)),
    retracted.length > 0 && notice("warn", `An edit retracted ${count(retracted.length, "memory", "memories")}.`),
    unread > 0 && notice("warn", `${count(unread, "passage")} couldn’t be read.`),
  ];
}
