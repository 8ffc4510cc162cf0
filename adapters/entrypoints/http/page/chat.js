// A pasted chat's turns as the server reads them, to be checked and corrected before they are stored.

import { post } from "./api.js";
import { count, date, fill, h } from "./dom.js";
import { field, notice } from "./parts.js";

const PAUSE_MS = 250;
const PAGE = 100;
const LONG = 240;

/**
 * Follows the `box` that holds the text. `onChange` is told whether there is something to store,
 * which is only while what is shown is a reading of the text as it stands.
 */
export function chatPreview(box, signal, onChange) {
  const element = h("section.turns", { "aria-label": "The turns" });
  let chat = null;
  let dayFirst = null;
  let reading = new AbortController();
  let timer;

  const ready = () => Boolean(chat && !chat.unclear_date && chat.turns.some((turn) => turn.is_users));

  function edited() {
    [chat, dayFirst] = [null, null];
    reading.abort();
    clearTimeout(timer);
    onChange(false);
    fill(element, box.value.trim() && h("p.muted", null, "Finding the turns…"));
    if (box.value.trim()) timer = setTimeout(read, PAUSE_MS);
  }

  async function read() {
    reading.abort();
    reading = new AbortController();
    const mine = AbortSignal.any([signal, reading.signal]);
    try {
      const fresh = await post("read-chat", { text: box.value, day_first: dayFirst }, { signal: mine });
      mine.throwIfAborted();
      // The order of a date changes only the times, so the reader's ticks stand.
      chat?.turns.forEach((turn, index) => (fresh.turns[index].is_users = turn.is_users));
      chat = fresh;
      draw();
    } catch (error) {
      if (mine.aborted) return;
      chat = null;
      onChange(false);
      const retry = error.code !== "invalid_input" && h("button", { type: "button", onclick: read }, "Try again");
      fill(element, notice("bad", error.message, error.detail, { role: "alert" }), retry);
    }
  }

  function draw() {
    const summary = h("p.muted", { role: "status" });
    const list = h("ol", { tabindex: 0, "aria-label": "Each turn" });
    const more = h("button", { type: "button", onclick: showMore }, "Show more turns");
    const ticks = [];

    /** A box that is ticked if all these turns are the user's, and that sets them all. */
    function tick(turns, properties) {
      const input = h("input", { type: "checkbox", ...properties });
      input.addEventListener("input", () => {
        for (const turn of turns) turn.is_users = input.checked;
        update();
      });
      ticks.push([input, turns]);
      return input;
    }

    function update() {
      for (const [input, turns] of ticks) {
        input.checked = turns.every((turn) => turn.is_users);
        input.indeterminate = !input.checked && turns.some((turn) => turn.is_users);
      }
      const heard = chat.turns.filter((turn) => turn.is_users).length;
      const layout = chat.layout ? `Layout: ${chat.layout}. ` : "";
      summary.textContent = layout + (heard ? `${heard.toLocaleString()} of ${count(chat.turns.length, "turn")} will be heard.` : "Tick who the user is.");
      onChange(ready());
    }

    function showMore() {
      const from = list.children.length;
      list.append(...chat.turns.slice(from, from + PAGE).map((turn, index) =>
        h("li", null,
          h("label", null, tick([turn], { "aria-label": `Hear turn ${from + index + 1}` }), h("strong", null, h("bdi", null, turn.speaker)), turn.at && date(turn.at)),
          words(turn.text),
        )));
      more.hidden = list.children.length === chat.turns.length;
      update();
    }

    const speakers = [...Map.groupBy(chat.turns, (turn) => turn.speaker)];
    fill(element,
      chat.notices.map((text) => notice("warn", text)),
      h(".speakers", { role: "group", "aria-label": "The user is" },
        h("span", null, "The user is"),
        speakers.map(([speaker, turns]) => h("label", null, tick(turns), h("bdi", null, speaker))),
      ),
      (chat.unclear_date || dayFirst !== null) && dateOrder(),
      list, more, summary,
    );
    showMore();
  }

  function dateOrder() {
    const option = (value, label) => h("option", { value: String(value), selected: value === dayFirst }, label);
    function choose({ target }) {
      dayFirst = JSON.parse(target.value);
      onChange(false);
      read();
    }
    const options = [option(null, `Choose how to read ${chat.unclear_date ?? "them"}`), option(true, "Day first"), option(false, "Month first")];
    return field("Dates", h("select", { onchange: choose }, options));
  }

  /** What the server needs to read the chat again, and to hear the ticked turns. */
  const chosen = () => ({ text: box.value, day_first: dayFirst, turns: chat.turns.flatMap((turn, index) => (turn.is_users ? [index] : [])) });

  box.addEventListener("input", edited);
  return { element, chosen, start: edited };
}

function words(text) {
  const whole = h("p", null, h("bdi", null, text));
  if (text.length <= LONG) return whole;
  return h("details", null, h("summary", null, h("bdi", null, `${text.slice(0, LONG / 2)} … ${text.slice(-LONG / 2)}`)), whole);
}
