// The frame around the views: the address, the namespace, and the server's state.

import { outOfReach, signIn, signOut, signedIn } from "./access.js";
import { add } from "./add.js";
import { address, get, request, scoped, session } from "./api.js";
import { answered, offerUndo, stalled } from "./decisions.js";
import { announce, count, fill, h, toast } from "./dom.js";
import { noticeErasures } from "./erasures.js";
import { kept } from "./kept.js";
import { memories } from "./memories.js";
import { failure, notice } from "./parts.js";
import { recall } from "./recall.js";
import { oncePerDispute, review } from "./review.js";
import { tryIt } from "./try.js";
import { explain } from "./why.js";

const VIEWS = new Map([
  ["review", { title: "Review", show: review, decides: true }],
  ["memories", { title: "Memories", show: memories }],
  ["why", { title: "Why", show: explain, tab: "memories", decides: true }],
  ["recall", { title: "Recall", show: recall, decides: true }],
  ["try", { title: "Try", show: tryIt }],
  ["add", { title: "Add", show: add }],
]);
const POLL_MS = 3000;
const QUEUE = 100;

const main = document.querySelector("main");
const [banner, counter, picker, theme, leave] = ["banner", "count", "namespace", "theme", "leave"].map((id) => document.getElementById(id));
const scrolls = new Map();
const chosen = kept("scope", null); // It outlasts a reload of Why, whose address names the memory's namespace.
let home = null; // The namespace to show where the address names none, if not the server's choice.
let drawnReadOnly = false;
let visit = null;
let current; // The name of the view.
let latest = { began: 0 };
let polling = false;

function parse(url) {
  const [path, search] = new URL(url).hash.slice(2).split("?");
  const [asked, id] = path.split("/");
  const name = VIEWS.has(asked) ? asked : "review";
  const query = new URLSearchParams(search);
  return { name, id, query, place: `${name}/${id}?${query}` };
}

/** Shows the view that the address names. Its `signal` aborts when the reader moves on. */
async function route() {
  const { name, id, query, place } = parse(location);
  const { title, show, tab = name, decides } = VIEWS.get(name);
  const named = query.get("namespace");
  session.namespace = named ?? home;
  // Opening one memory of a queue over many namespaces doesn't narrow that queue.
  if (name !== "why") chosen.set({ scope: named });
  session.scope = (chosen.get() ?? { scope: named }).scope;
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  current = name;
  document.title = `${title} · stilltrue`;
  main.inert = true;
  let root = h(`.${name}`);
  try {
    await answered();
    signal.throwIfAborted();
    let state = await poll();
    if (!named && state.status.start_in !== session.namespace) {
      session.namespace = home = state.status.start_in;
      state = await poll();
    }
    drawnReadOnly = session.readOnly;
    await show(root, { id, query, place, signal, poll, state });
    signal.throwIfAborted();
    if (decides) offerUndo();
    else toast();
  } catch (error) {
    if (signal.aborted) return;
    root = await obstacle(error, tab);
    if (signal.aborted) return;
    visit.abort();
    showBanner();
    toast();
  }
  fill(main, root);
  for (const link of document.querySelectorAll("nav a[data-view]")) {
    link.href = address(link.dataset.view);
    link.ariaCurrent = link.dataset.view === tab ? "page" : null;
  }
  picker.onchange = () => (location.hash = address(tab, { namespace: picker.value }));
  leave.hidden = !signedIn();
  main.inert = false;
  announce("shown");
  scrollTo(0, scrolls.get(place) ?? 0);
  (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
}

function obstacle(error, tab) {
  if (error.code === "unauthorized") {
    fill(picker);
    counter.hidden = true;
    return signedIn() ? signOut({ revoked: true }) : signIn();
  }
  if (error.code !== "forbidden" || !signedIn() || !session.namespace) return failure(error, route);
  session.scope = home = null;
  chosen.set({ scope: null });
  return outOfReach(session.namespace, tab);
}

/** Reads the server's state into the frame, and announces it as "state". */
async function poll() {
  const { signal } = visit;
  const began = performance.now();
  const [status, names, queue] = await Promise.all([
    get("status", { all_namespaces: current === "review" && !session.scope }, signal),
    get("namespaces", {}, signal),
    request("review", { query: { ...scoped(), limit: QUEUE }, signal }),
  ]);
  await noticeErasures(status, signal);
  signal.throwIfAborted();
  if (began < latest.began) return latest;
  latest = { began, status, names, queue };
  Object.assign(session, { namespace: status.namespace, readOnly: status.read_only });
  showNamespaces(names);
  showBacklog(status);
  counter.hidden = !queue.data.length;
  counter.textContent = `${oncePerDispute(queue.data).length}${queue.more ? "+" : ""}`;
  announce("state", latest);
  return latest;
}

function showNamespaces(known) {
  const names = [...new Set([...known, session.namespace])].sort();
  const together = current === "review" && names.length > 1;
  const values = together ? ["", ...names] : names;
  if (JSON.stringify([...picker.options].map((option) => option.value)) !== JSON.stringify(values)) {
    fill(picker, values.map((value) => h("option", { value }, value || "All")));
  }
  const value = together && !session.scope ? "" : session.namespace;
  if (picker.value !== value) picker.value = value;
}

function showBacklog({ pending, error }) {
  const waiting = `${count(pending, "record waits", "records wait")} for the judge, so what you see may change.`;
  if (error) showBanner("bad", `${waiting} The judge isn’t answering. The server tries again within a minute.`, error);
  else showBanner("warn", pending ? waiting : "");
}

function showBanner(tone, text = "", detail) {
  if (banner.dataset.text !== text) fill(banner, text && notice(tone, text, detail));
  banner.dataset.text = text;
}

async function refresh() {
  if (document.hidden || main.inert || visit.signal.aborted) return;
  polling = true;
  try {
    await poll();
    if (session.readOnly !== drawnReadOnly) {
      await route();
      toast(session.readOnly ? "Your token may now only read." : "Your token may now write.", null, { stays: session.readOnly });
    }
  } catch (error) {
    if (["unauthorized", "forbidden"].includes(error.code)) route();
    else if (error.name !== "AbortError") showBanner("bad", error.message, error.detail);
  }
  polling = false;
}

theme.addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", next);
  applyTheme();
});

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

applyTheme();
history.scrollRestoration = "manual";
leave.addEventListener("click", () => (stalled() ? signOut() : answered().then(() => signOut())));
addEventListener("hashchange", ({ oldURL }) => {
  if (!main.inert) scrolls.set(parse(oldURL).place, scrollY);
  route();
});
for (const event of ["visibilitychange", "undone"]) document.addEventListener(event, refresh);
setInterval(() => polling || refresh(), POLL_MS);
route();
