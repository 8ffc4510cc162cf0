// Memories: search, filters, and a slider that shows the store as of any date.

import { addForms } from "./add.js";
import { address, get, post, request, session } from "./api.js";
import { follow } from "./changes.js";
import { capital, count, fill, h, listen, moment, onKeys, words } from "./dom.js";
import { LIVE, RETIRED, empty, failure, field, heading } from "./parts.js";
import { row } from "./row.js";
import { timeSlider } from "./slider.js";

const PAGE = 50;
const MOST = 1000; // The server's limit for one request.
const PAUSE_MS = 120;
const STANCES = ["settled", "reported", "hedged", "disputed", "refuted"];
const KINDS = ["fact", "remark", "instruction"];
const GROUPS = { live: LIVE, retired: RETIRED, all: [...LIVE, ...RETIRED] };

const lengths = new Map(); // How far the reader had gone down the list at each address.

export async function memories(root, { query, state, signal, poll }) {
  const title = heading("Memories", "What the agent is told, now or on any day before.");
  let shown = () => [];
  let reload = start;

  async function start() {
    const [oldest] = await get("memories", { status: GROUPS.all, limit: 1 }, signal);
    if (reload !== start) return;
    if (!oldest) return root.firstChild || fill(root, title, noMemories(poll, signal));
    const { content, load, listed } = browser(oldest.at, query, signal);
    [reload, shown] = [load, listed];
    // What the first chat did stays on the page when the forms go.
    const outcome = root.querySelector(".outcome:not(:empty)");
    outcome?.querySelector(".rows")?.remove(); // The list has them.
    fill(root, title, outcome, content);
    await load();
  }

  follow(state.status, signal, () => shown(), () => reload());
  await start();
}

function browser(first, query, signal) {
  const filters = Object.fromEntries(["q", "status", "kind", "stance", "source", "as_of"].map((name) => [name, query.get(name) ?? ""]));
  const here = () => address("memories", filters);
  const status = () => filters.status || (filters.q ? "all" : "live"); // A search finds the retired too.
  const list = h("ol.rows");
  const aside = h("div");
  const more = h("button.more", { type: "button", hidden: true, onclick: showMore }, "Show more");
  const results = h("section.results", { "aria-label": "Memories" }, list, aside, more);
  const summary = h("p.summary", { role: "status" });
  let found = [];
  let outdated = false; // Whether those that were found may hold text that has been erased since.
  let drawn = new Map();
  let loading = new AbortController();
  let timer;

  function change(name, value) {
    filters[name] = value;
    statuses.value = status();
    loading.abort();
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (signal.aborted) return;
      history.replaceState(null, "", here());
      lengths.delete(here());
      load({ dim: true });
    }, PAUSE_MS);
  }

  async function showMore() {
    const { length } = found;
    lengths.set(here(), length + PAGE);
    await load({ known: outdated ? [] : found });
    list.children[length]?.firstChild.focus({ preventScroll: true });
  }

  /** Shows the list as far as the reader has gone, fetching what follows those that are `known`. */
  async function load({ known = [], dim } = {}) {
    loading.abort();
    loading = new AbortController();
    const mine = AbortSignal.any([signal, loading.signal]);
    if (dim) results.ariaBusy = "true";
    try {
      const page = await find({ ...filters, status: status() }, known, lengths.get(here()) ?? PAGE, mine);
      mine.throwIfAborted();
      draw(page.data, !page.data.length && noMatch());
      more.hidden = !page.more;
      summary.textContent = describe(found.length, page.more, filters);
    } catch (error) {
      if (mine.aborted) return;
      draw(dim || outdated ? [] : found, failure(error, () => load()));
      more.hidden = true;
      fill(summary);
    }
    results.ariaBusy = "false";
  }

  /** Rows that haven't changed stay where they are, and with them the scroll and the focus. */
  function draw(memories, note) {
    const keyed = memories.map((memory) => [JSON.stringify(memory), memory]);
    const rows = new Map(keyed.map(([key, memory]) => [key, drawn.get(key) ?? row(memory)]));
    for (const [key, element] of drawn) if (!rows.has(key)) element.remove();
    let next = list.firstChild;
    for (const element of rows.values()) {
      if (element === next) next = next.nextSibling;
      else list.insertBefore(element, next);
    }
    [found, drawn, outdated] = [memories, rows, false];
    fill(aside, note);
  }

  const bound = (name, control, value = filters[name]) => {
    control.value = value;
    control.addEventListener("input", () => change(name, control.value.trim()));
    return control;
  };
  const select = (options) => h("select", null, options.map((value) => h("option", { value }, capital(words(value || "any")))));
  const search = bound("q", h("input", { type: "search", placeholder: "Ask, or type a few words" }));
  const statuses = bound("status", select([...Object.keys(GROUPS), ...GROUPS.all]), status());
  const source = bound("source", h("input", { list: "sources", placeholder: "Any part of a name", autocomplete: "off" }));

  listen("erased", () => (outdated = true), signal);
  onKeys({ "/": () => search.focus() }, signal);
  const panel = h(".panel", null,
    h(".filters", null,
      field("Search", search),
      field("Status", statuses),
      field("Kind", bound("kind", select(["", ...KINDS]))),
      field("Stance", bound("stance", select(["", ...STANCES]))),
      field("Source", source),
      sourcesFor(source, signal),
    ),
    timeSlider(first, filters.as_of, (value) => change("as_of", value)),
  );
  return { content: [panel, summary, results], load, listed: () => found };
}

async function find({ q, status, kind, stance, source, as_of }, known, length, signal) {
  const filters = { status: GROUPS[status] ?? [status], stance: stance || null, source_contains: source || null, as_of: as_of || null };
  if (q) {
    const data = await post("search", { query: q, limit: Math.min(length + 1, MOST), kind: kind || null, ...filters }, { signal });
    return { data: data.slice(0, length), more: data.length > length };
  }
  const query = { ...filters, where: kind && `kind=${kind}`, after: known.at(-1)?.id, newest_first: true, limit: Math.min(length - known.length, MOST) };
  const { data, more } = await request("memories", { query, signal });
  const all = [...known, ...data];
  return more && all.length < length ? find({ status, kind, stance, source, as_of }, all, length, signal) : { data: all, more };
}

/** Offers the store's sources, and once there are too many to list, those that match what is typed. */
function sourcesFor(input, signal) {
  const offered = h("datalist", { id: "sources" });
  let whole = false;
  let timer;
  async function offer(contains) {
    const names = await get("sources", { contains, limit: 2 * PAGE }, signal).catch(() => null);
    if (!names || (contains && contains !== input.value.trim())) return;
    whole = !contains && names.length < 2 * PAGE;
    fill(offered, names.map((value) => h("option", { value })));
  }
  listen("erased", () => {
    whole = false;
    fill(offered);
  }, signal);
  input.addEventListener("focus", () => offer());
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => whole || offer(input.value.trim()), 2 * PAUSE_MS);
  });
  return offered;
}

function describe(shown, more, { q, as_of }) {
  if (!shown) return "";
  const what = q ? `The ${count(shown, "closest match", "closest matches")}` : `${more ? "The newest " : ""}${count(shown, "memory", "memories")}`;
  return as_of ? `${what}, as of ${moment(as_of)}` : what;
}

const noMatch = () => empty("No memory matches", h("p", null, "Try other words, loosen a filter, or move the slider."));

function noMemories(poll, signal) {
  if (session.readOnly) return empty("No memories here yet", h("p", null, "Choose another namespace, or ask someone who may write."));
  return [h("h2.lead", null, "No memories here yet"), addForms(poll, signal)];
}
