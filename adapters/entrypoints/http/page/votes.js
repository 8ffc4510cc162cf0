// A judge's votes, as bars against their thresholds.

import { h } from "./dom.js";

const VOTES = [
  ["bears", "Bears on it", (p) => [p.bears_min]],
  ["still_true", "Still true", (p) => [p.contradict_max - p.margin, p.confirm_min + p.margin, ...(p.possible_below ? [p.possible_below] : [])]],
  ["directive", "Is an order", (p) => [p.directive_min]],
  ["hypothetical", "Asks or plans", (p) => [p.hypothetical_min]],
  ["replaces", "A new value", (p) => [p.replace_min]],
  ["partial", "Only a detail", (p) => [p.partial_min]],
];

/** Each vote as a bar, with a tick at each threshold, and the second opinion beneath it. */
export function votes(first, second, policy) {
  const row = ([name, label, thresholds]) => {
    const values = [first[name], second?.[name]].filter((value) => value != null);
    const ticks = thresholds(policy);
    const shown = (list, between) => list.map((value) => value.toFixed(2)).join(between);
    const told = `${label}: ${shown(values, ", second opinion ")}; threshold ${shown(ticks, " and ")}`;
    return h(".vote", { role: "img", "aria-label": told, title: told },
      h("span", null, label),
      h("span.track", null,
        values.map((value, index) => h(index ? "span.bar.second" : "span.bar", { vars: { "--at": value } })),
        ticks.map((tick) => h("span.tick", { vars: { "--at": tick } })),
      ),
      h("span.number", null, values[0].toFixed(2), values.length > 1 && h("span.muted", null, ` / ${values[1].toFixed(2)}`)),
    );
  };
  return h(".votes", null,
    VOTES.filter(([name]) => first[name] != null).map(row),
    h("p.legend", { "aria-hidden": "true" },
      h("span.first", null, "Vote"),
      second && h("span.second", null, "Second opinion"),
      h("span.threshold", null, "Threshold"),
    ),
  );
}
