// Memories: search, filters, and a slider that shows the store as of any date.

import { address, get, post, request } from "./api.js";
import { capital, count, date, day, fill, h, moment, onKeys, words } from "./dom.js";
import { LIVE, RETIRED, badges, empty, failure, field, heading, stored } from "./parts.js";

const PAGE = 50;
const STEPS = 200;
const PAUSE_MS = 120;
const STANCES = ["settled", "reported", "hedged", "disputed", "refuted"];
const GROUPS = { "": LIVE, all: [...LIVE, ...RETIRED], retired: RETIRED };

export async function memories(root, { query, signal }) {
  const [oldest] = await get("memories", { status: GROUPS.all, limit: 1 }, signal);
  const title = heading("Memories", "What the agent is told, now or on any day before.");
  if (!oldest) return fill(root, title, noMemories());

  const filters = Object.fromEntries(["q", "status", "stance", "source", "as_of"].map((name) => [name, query.get(name) ?? ""]));
  const results = h("section.results", { "aria-label": "Memories" });
  const summary = h("p.summary", { role: "status" });
  const sources = h("datalist", { id: "sources" });
  const seenSources = new Set();
  let loading = new AbortController();
  let timer;

  function change(name, value) {
    filters[name] = value;
    loading.abort();
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted) return;
      history.replaceState(null, "", address("memories", filters));
      load();
    }, PAUSE_MS);
  }

  /** Shows the first page, or with `list` adds the one after `after` to it. */
  async function load(list, after) {
    loading.abort();
    loading = new AbortController();
    const mine = AbortSignal.any([signal, loading.signal]);
    results.ariaBusy = "true";
    try {
      const { data, more, error } = await find(filters, after, mine);
      mine.throwIfAborted();
      const rows = data.map(row);
      list ??= h("ol.rows");
      list.append(...rows);
      const onclick = () => load(list, data.at(-1).id);
      fill(results,
        error && h("p.notice.bad", null, error),
        list.children.length ? list : noMatch(filters),
        more && h("button.more", { type: "button", onclick }, "Show more"),
      );
      if (after) rows[0]?.firstChild.focus({ preventScroll: true });
      summary.textContent = describe(list.children.length, more, filters);
      for (const { source } of data) seenSources.add(source);
      fill(sources, [...seenSources].sort().map((value) => h("option", { value })));
    } catch (error) {
      if (mine.aborted) return;
      fill(summary);
      fill(results, failure(error, () => load()));
    }
    results.ariaBusy = "false";
  }

  const bound = (name, control) => {
    control.value = filters[name];
    control.addEventListener("input", () => change(name, control.value.trim()));
    return control;
  };
  const select = (name, options) =>
    bound(name, h("select", null, options.map(([value, label]) => h("option", { value }, label))));
  const named = (values) => values.map((value) => [value, capital(words(value))]);
  const search = bound("q", h("input", { type: "search", placeholder: "Ask, or type a few words" }));

  onKeys({ "/": () => search.focus() }, signal);
  fill(root, title,
    h(".panel", null,
      h(".filters", null,
        field("Search", search),
        field("Status", select("status", [["", "Live"], ["retired", "Retired"], ["all", "All"], ...named(GROUPS.all)])),
        field("Stance", select("stance", [["", "Any"], ...named(STANCES)])),
        field("Source", bound("source", h("input", { list: "sources", placeholder: "Any" }))),
        sources,
      ),
      timeSlider(oldest.at, filters.as_of, (value) => change("as_of", value)),
    ),
    summary,
    results,
  );
  await load();
}

async function find({ q, status, stance, source, as_of }, after, signal) {
  const statuses = GROUPS[status] ?? [status];
  if (!q) {
    const query = { status: statuses, stance, source, as_of, after, newest_first: true, limit: PAGE };
    return request("memories", { query, signal });
  }
  const limit = status || stance || source ? 4 * PAGE : PAGE;
  const { memories, error } = await post("recall", { query: q, limit, as_of: as_of || null, settle: 0 }, { signal });
  const wanted = (m) => statuses.includes(m.status) && (!stance || m.stance === stance) && (!source || m.source === source);
  return { data: memories.filter(wanted), error };
}

/** A slider from the first memory to now, and a field for an exact time. Now is the empty string. */
function timeSlider(first, initial, onchange) {
  const end = Date.now();
  const start = Math.min(Date.parse(first) + 1, end - 1); // The log's times are finer than a millisecond.
  const slider = h("input", { type: "range", min: 0, max: STEPS, "aria-label": "Time" });
  const exact = h("input", { type: "datetime-local", min: "1000-01-02T00:00", max: "7999-12-30T00:00" });
  const reset = h("button", { type: "button", onclick: () => set(null) }, "Now");

  function show(time, from) {
    const local = new Date(time ?? Date.now());
    local.setMinutes(local.getMinutes() - local.getTimezoneOffset());
    if (from !== exact) exact.value = local.toISOString().slice(0, 16);
    if (from !== slider) slider.value = time === null ? STEPS : (STEPS * (time - start)) / (end - start);
    slider.ariaValueText = time === null ? "Now" : moment(time);
    reset.disabled = time === null;
  }

  function set(time, from) {
    show(time, from);
    onchange(time === null ? "" : new Date(time).toISOString());
  }

  slider.addEventListener("input", () => {
    const share = slider.valueAsNumber / STEPS;
    set(share === 1 ? null : start + share * (end - start), slider);
  });
  exact.addEventListener("input", () => exact.value && exact.validity.valid && set(Date.parse(exact.value), exact));
  show(Number.isNaN(Date.parse(initial)) ? null : Date.parse(initial));
  return h(".time", null,
    h(".slider", null, slider, h("p.ends", null, h("span", null, day(start)), h("span", null, "Now"))),
    field("As of", exact),
    reset,
  );
}

function row(memory) {
  const retired = !LIVE.includes(memory.status);
  return h("li", null,
    h(retired ? "a.row.retired" : "a.row", { href: address(`why/${memory.id}`) },
      h("span.text", null,
        h("span.words", null, stored(memory.text)),
        memory.replaces.length > 0 && h("span.replaced", null, "Replaced: ", stored(memory.replaces[0].text)),
      ),
      badges(memory),
      h("span.meta", null, memory.speaker && h("bdi", null, memory.speaker), h("bdi", null, memory.source), date(memory.at)),
    ),
  );
}

function describe(shown, more, { q, as_of }) {
  if (!shown) return "";
  const what = q ? `The ${count(shown, "closest match", "closest matches")}` : `${more ? "The newest " : ""}${count(shown, "memory", "memories")}`;
  return as_of ? `${what}, as of ${moment(as_of)}` : what;
}

function noMatch({ q }) {
  return empty("No memory matches",
    h("p", null, q
      ? "Search covers the memories that were live at the chosen time. To find a retired one, move the slider back."
      : "Loosen a filter, or move the slider."),
  );
}

function noMemories() {
  return empty("No memories here yet",
    h("p", null, "Store one from a terminal, or choose another namespace."),
    h("code", null, 'stilltrue remember "Deploys run at 14:00 UTC."'),
  );
}
