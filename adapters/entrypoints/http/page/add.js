// Add: one memory, or a pasted chat.

import { address, newKey, post, session } from "./api.js";
import { chatPreview } from "./chat.js";
import { signedAs } from "./decisions.js";
import { count, fill, h, listen, onePress, toast } from "./dom.js";
import { quote } from "./erasures.js";
import { keepDraft, kept } from "./kept.js";
import { card, changesOf, notedOf, unfinished } from "./outcome.js";
import { failure, field, heading, notice, readOnly, whyLink } from "./parts.js";
import { row } from "./row.js";

const drafts = { memory: kept("memory", {}), chat: kept("chat", {}) };
/** The namespace of this tab's last import, and the id of one of its turns. */
const lastImport = kept("import", null);
/** What a chat came to in an empty store's form, on its way to being shown under Add. */
let handedOver = null;

export async function add(root, { poll, signal }) {
  const title = heading("Add", "Older memories are checked against what you add.");
  fill(root, title, session.readOnly ? readOnly("Adding") : addForms(poll, signal, { stays: true }));
}

/** Unless the view `stays`, it gives way to what was stored, so a chat's outcome is shown under Add. */
export function addForms(poll, signal, { stays = false } = {}) {
  const outcome = h("section.outcome", { "aria-live": "polite" });
  const records = h(".stack"); // The part of the outcome that shows stored text.
  const undoing = h(".foot");
  let erasures = 0;
  let pasted = ""; // The text of the last import, which Undo puts back in its box.
  listen("erased", () => {
    erasures++;
    pasted = "";
    fill(records);
  }, signal);

  function show(heard, { erased }) {
    fill(records, !erased && changes(heard));
    fill(outcome, h("h2", null, headline(heard)), unfinished(heard), orders(heard), omissions(heard), records);
  }

  function offerUndo() {
    const mine = lastImport.get()?.namespace === session.namespace;
    fill(undoing, mine && h("button", { type: "button", ...onePress(undoImport) }, "Undo the import"));
  }

  async function undoImport() {
    const { id, namespace } = lastImport.get();
    fill(undoing);
    fill(outcome, h(".state", null, h(".spinner"), h("p", null, "Taking it back…")));
    try {
      const result = await post(`records/${id}/retract-import`, { by: signedAs() }, { query: { namespace } });
      lastImport.set(null);
      fill(outcome, h("h2", null, `The import was taken back: ${count(result.retracted.length, "turn")}`), unfinished(result));
      again.checked = true;
      chat.value ||= pasted;
      chat.dispatchEvent(new Event("input", { bubbles: true }));
      await poll().catch(() => {});
    } catch (error) {
      fill(outcome, failure(error));
    }
    offerUndo();
  }

  async function hear({ text, source }, options) {
    const { namespace } = session;
    const heard = await post("listen-chat", { ...preview.chosen(), source, again: again.checked }, options);
    again.checked = false;
    if (heard.reports.length) {
      lastImport.set({ namespace, id: heard.reports[0].observation_id });
      pasted = text;
    }
    return heard;
  }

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
        if (name === "chat" && !stays && !signal.aborted) {
          handedOver = { heard, pasted, erased: erasures !== before };
          location.hash = address("add");
          return;
        }
        show(heard, { erased: erasures !== before });
        offerUndo();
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
  const submit = h("button.primary", null, "Listen");
  const preview = chatPreview(chat, signal, (ready) => (submit.disabled = !ready));
  const again = h("input", { type: "checkbox", name: "again" });
  const forms = h(".pair.forms", null,
    form("memory", remember, memory, "A memory", h(".foot", null, source("user"), h("button.primary", null, "Remember"))),
    form("chat", hear, chat, "A chat", preview.element,
      h("label.again", null, again, "Also hear turns that were taken back"),
      h(".foot", null, source("chat"), submit),
    ),
  );
  preview.start();
  offerUndo();
  if (stays && handedOver) {
    show(handedOver.heard, handedOver);
    ({ pasted } = handedOver);
    handedOver = null;
  }
  return h(".adding", null, forms, undoing, outcome);
}

async function remember({ text, source }, options) {
  const memory = await post("memories", { text: text.trim(), source }, options);
  const { pending = 0, error } = memory.report ?? {};
  return { memories: [memory], reports: memory.report ? [memory.report] : [], forget: [], forgotten: [], questions: [], retracted: [], skipped: [], pending, error };
}

function headline({ memories, reports, forgotten, pending, error }) {
  const stored = `${count(memories.length, "memory", "memories")} stored`;
  if (pending || error) return `${stored}, but not yet judged`;
  if (!reports.length && !memories.length) return "Nothing new: the user’s turns were heard before, or there are none";
  const changed = reports.flatMap(changesOf).length;
  const also = [changed && `${changed.toLocaleString()} changed`, forgotten.length && `${forgotten.length.toLocaleString()} forgotten`];
  return [stored, ...also.filter(Boolean)].join(", and ");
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
