// The frame around the views: the address, the namespace, the token, and the server's state.

import { address, get, request, session } from "./api.js";
import { count, fill, h, toast } from "./dom.js";
import { memories } from "./memories.js";
import { empty, failure, field } from "./parts.js";
import { oncePerDispute, review } from "./review.js";
import { tryIt } from "./try.js";
import { explain } from "./why.js";

const VIEWS = new Map([
  ["review", { title: "Review", show: review }],
  ["memories", { title: "Memories", show: memories }],
  ["why", { title: "Why", show: explain, tab: "memories" }],
  ["try", { title: "Try", show: tryIt }],
]);
const POLL_MS = 5000;
const QUEUE = 50;

const main = document.querySelector("main");
const [banner, counter, picker, theme] = ["banner", "count", "namespace", "theme"].map((id) => document.getElementById(id));
let visit = new AbortController();
let polls = 0;

/** Shows the view that the address names. Its `signal` aborts when the reader moves on. */
async function route() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [path, search] = location.hash.slice(2).split("?");
  const [asked, id] = path.split("/");
  const name = VIEWS.has(asked) ? asked : "review";
  const { title, show, tab = name } = VIEWS.get(name);
  const query = new URLSearchParams(search);
  session.namespace = query.get("namespace");
  document.title = `${title} · stilltrue`;
  toast();
  main.inert = true;
  try {
    const queue = await poll();
    const root = h(`.${name}`);
    await show(root, { id, query, queue, signal, poll });
    signal.throwIfAborted();
    fill(main, root);
  } catch (error) {
    if (signal.aborted) return;
    fill(banner);
    fill(main, [401, 403].includes(error.status) ? signIn(error) : failure(error, route));
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.href = address(link.dataset.view);
    link.ariaCurrent = link.dataset.view === tab ? "page" : null;
  }
  picker.onchange = () => (location.hash = address(tab, { namespace: picker.value }));
  main.inert = false;
  scrollTo(0, 0);
  (main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
}

/** Reads the server's state into the frame, and announces the review queue as a "queue" event. */
async function poll() {
  const { signal } = visit;
  const turn = ++polls;
  const [status, names, queue] = await Promise.all([
    get("status", {}, signal),
    get("namespaces", {}, signal),
    request("review", { query: { limit: QUEUE }, signal }),
  ]);
  signal.throwIfAborted();
  Object.assign(session, { namespace: status.namespace, readOnly: status.read_only });
  if (turn !== polls) return queue;
  showNamespaces([...new Set([...names, status.namespace])].sort());
  showBacklog(status);
  counter.hidden = !queue.data.length;
  counter.textContent = `${oncePerDispute(queue.data).length}${queue.more ? "+" : ""}`;
  document.dispatchEvent(new CustomEvent("queue", { detail: queue }));
  return queue;
}

function showNamespaces(names) {
  const shown = [...picker.options].map((option) => option.value);
  if (JSON.stringify(shown) !== JSON.stringify(names)) {
    fill(picker, names.map((name) => h("option", { value: name }, name)));
  }
  picker.value = session.namespace;
}

function showBacklog({ pending, error }) {
  const waiting = `${count(pending, "record waits", "records wait")} for the judge, so what you see may change.`;
  if (error) showBanner("bad", `${waiting} ${error}`);
  else showBanner("warn", pending ? waiting : "");
}

function showBanner(tone, text) {
  if (banner.textContent !== text) fill(banner, text && h(`p.notice.${tone}`, null, text));
}

function signIn(error) {
  const input = h("input", { type: "password", required: true, "data-focus": true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const submit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", input.value.trim());
    route();
  };
  const refused = error.status === 403 ? error.message : sessionStorage.getItem("token") && "That token was not accepted.";
  return empty("This server needs a token",
    h("p", null, "Ask whoever runs it for one. It is kept in this tab only."),
    refused && h("p.notice.bad", { role: "alert" }, refused),
    h("form.sign-in", { onsubmit: submit }, field("Token", input), h("button.primary", null, "Continue")),
  );
}

async function refresh() {
  if (document.hidden || main.inert || main.querySelector(".sign-in")) return;
  try {
    await poll();
  } catch (error) {
    if (error.status === 401) route();
    else if (error.name !== "AbortError" && !main.querySelector(":scope > .failed")) showBanner("bad", error.message);
  }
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
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", refresh);
setInterval(refresh, POLL_MS);
route();
