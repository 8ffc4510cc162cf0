// Builds elements. Every string becomes a text node, so stored text is never read as HTML.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("a.button.small", { href }, "Text")`. An `on…` property is a listener; `vars` are for CSS. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "vars") for (const key in value) element.style.setProperty(key, value[key]);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (at) => DAY.format(new Date(at));
export const moment = (at) => MOMENT.format(new Date(at));
export const date = (at) => h("time", { datetime: at, title: moment(at) }, day(at));
export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

let toastTimer;

/** A passing message, with an optional button. It stays while it has one. */
export function toast(message, button) {
  const holder = document.getElementById("toast");
  clearTimeout(toastTimer);
  fill(holder, message && h(".toast", null, h("span", null, message), button));
  if (!button) toastTimer = setTimeout(() => fill(holder), 6000);
}

/** Calls the action for a key, unless it is held down, modified, or typed into a field. */
export function onKeys(actions, signal) {
  const listener = (event) => {
    const action = actions[event.key.toLowerCase()];
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.repeat;
    if (!action || modified || event.target.closest("input, textarea, select")) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", listener, { signal });
}
