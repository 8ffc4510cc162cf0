// Try: what an observation would do, before it is applied.

import { get, newKey, post, session } from "./api.js";
import { count, fill, h } from "./dom.js";
import { badge, empty, failure, field, heading, highlighted, sentence, stored, votes, whyLink } from "./parts.js";

// What would be done, what was done, and its colour.
const ACTIONS = {
  none: ["would be left alone", "left alone", "plain"],
  confirm: ["would be confirmed", "confirmed", "good"],
  review: ["would go to review", "sent to review", "warn"],
  dispute: ["would be disputed", "disputed", "doubt"],
  supersede: ["would be superseded", "superseded", "bad"],
  refute: ["would be refuted", "refuted", "bad"],
};

export async function tryIt(root, { signal, poll }) {
  const title = heading("Try", "See what an observation would do. Nothing is stored until you apply it.");
  if (session.readOnly) {
    return fill(root, title, empty("Your token may only read", h("p", null, "Running the judge needs one that may write.")));
  }
  const policy = await get("policy", {}, signal);
  const text = h("textarea", { rows: 5, required: true, "data-focus": true, placeholder: "Deploys moved to 18:00 UTC." });
  const source = h("input", { value: "user", required: true });
  const speaker = h("input", { placeholder: "Optional" });
  const trusted = h("input", { type: "checkbox", checked: true });
  const inputs = h("fieldset", null,
    field("Observation", text),
    h(".pair", null, field("Source", source), field("Speaker", speaker)),
    h(".foot", null, h("label.check", null, trusted, "Trusted source"), h("button.primary", null, "Preview")),
  );
  const outcome = h("section.outcome", { "aria-live": "polite" });

  /** The form is locked meanwhile, so the outcome is always that of the words on screen. */
  async function send(body, key) {
    inputs.disabled = true;
    fill(outcome, h(".state", null, h(".spinner"), h("p", null, "The judge is reading…")));
    try {
      const report = await post("observations", { ...body, dry_run: !key }, { key, signal });
      const fresh = newKey();
      const apply = !key && h("button.primary", { type: "button", onclick: () => send(body, fresh) }, "Apply");
      fill(outcome, result(report, policy, apply));
      if (key) text.value = "";
      if (key) poll().catch(() => {}); // The frame's next poll reports a failure.
    } catch (error) {
      if (!signal.aborted) fill(outcome, failure(error, () => send(body, key)));
    }
    inputs.disabled = false;
    text.focus({ preventScroll: true });
    outcome.scrollIntoView({ block: "nearest" });
  }

  const form = h("form.panel", {
    oninput: () => outcome.querySelector(".waiting") || fill(outcome, waiting()),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
    onsubmit: (event) => {
      event.preventDefault();
      send({ text: text.value, source: source.value, speaker: speaker.value.trim() || null, trusted: trusted.checked });
    },
  }, inputs);
  fill(outcome, waiting());
  fill(root, title, h(".bench", null, form, outcome));
}

function waiting() {
  return h(".state.waiting", null,
    h("h2", null, "No preview yet"),
    h("p", null, "Type something that was said. The preview shows each memory that it bears on, and the votes."),
  );
}

function result(report, policy, apply) {
  const bearing = report.verdicts.filter((verdict) => verdict.disposition !== "unrelated");
  const unrelated = report.verdicts.filter((verdict) => verdict.disposition === "unrelated");
  const unfinished = report.pending > 0 || report.error;
  return [
    h(".verdict-head", null, h("h2", null, headline(report, unfinished)), apply),
    unfinished && h("p.notice.bad", null, `${count(report.pending, "pair is", "pairs are")} pending, and will be tried again. `, report.error),
    bearing.map((verdict) => card(verdict, report.dry_run, policy)),
    unrelated.length > 0 && h("details", null,
      h("summary", null, `${count(unrelated.length, "memory", "memories")} judged unrelated`),
      h("ul", null, unrelated.map((verdict) => h("li", null, whyLink(verdict.memory_id, stored(verdict.text))))),
    ),
    report.screened_out > 0 && h("p.muted", null, `${count(report.screened_out, "other memory was", "other memories were")} too far off to judge.`),
  ];
}

function headline({ verdicts, dry_run }, unfinished) {
  if (unfinished) return "Stored, but not yet judged";
  const changed = verdicts.filter(({ action }) => action !== "none" && action !== "confirm").length;
  const memories = changed ? count(changed, "memory", "memories") : "No memory";
  return dry_run ? `${memories} would change` : `Applied. ${memories} changed`;
}

function card(verdict, dryRun, policy) {
  const [would, did, tone] = ACTIONS[verdict.action];
  return h("article.verdict", null,
    h(".foot", null, h("p.claim", null, whyLink(verdict.memory_id, stored(verdict.text))), badge(dryRun ? would : did, tone)),
    verdict.evidence?.text && h("blockquote", null, highlighted(verdict.evidence)),
    h("p.muted", null, sentence(verdict.reason)),
    votes(verdict.votes, verdict.second_opinion, policy),
  );
}
