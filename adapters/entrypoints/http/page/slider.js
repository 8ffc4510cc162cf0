// Chooses the time that Memories is shown as of.

import { day, h, moment } from "./dom.js";
import { field } from "./parts.js";

const STEPS = 200;

/** A slider from the first memory to now, and a field for an exact time. Now is the empty string. */
export function timeSlider(first, initial, onchange) {
  const end = Date.now();
  const start = Math.min(Date.parse(first) + 1, end - 1); // The log's times are finer than a millisecond.
  const slider = h("input", { type: "range", min: 0, max: STEPS, "aria-label": "Time" });
  const exact = h("input", { type: "datetime-local", min: "1000-01-02T00:00", max: "7999-12-30T00:00" });
  const reset = h("button", { type: "button", onclick: () => set(null) }, "Now");

  function show(time, from) {
    const at = new Date(time ?? Date.now());
    if (from !== exact) exact.value = new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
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
  exact.addEventListener("input", () => {
    if (!exact.value) set(null, exact);
    else if (exact.validity.valid) set(Date.parse(exact.value), exact);
  });
  show(Number.isNaN(Date.parse(initial)) ? null : Date.parse(initial));
  return h(".time", null,
    h(".slider", null, slider, h("p.ends", null, h("span", null, day(start)), h("span", null, "Now"))),
    field("As of", exact),
    reset,
  );
}
