// What outlasts a move to another view, and a reload: drafts, places and what can be undone.

/** `kept("draft", "")` gives `{ get, set }`. It belongs to this tab, and ends with signing out. */
export function kept(name, initial) {
  const key = `kept:${name}`;
  let value = JSON.parse(sessionStorage.getItem(key)) ?? initial;
  return {
    get: () => value,
    set(next) {
      value = next;
      try {
        sessionStorage.setItem(key, JSON.stringify(next));
      } catch {
        sessionStorage.removeItem(key); // It is too large to last through a reload.
      }
    },
  };
}

/** Fills a form's named controls from a draft, and saves it as they change. Returns how to save. */
export function keepDraft(form, draft) {
  const controls = [...form.querySelectorAll("[name]")];
  const property = (control) => (control.type === "checkbox" ? "checked" : "value");
  for (const each of controls) each[property(each)] = draft.get()[each.name] ?? each[property(each)];
  const save = () => draft.set(Object.fromEntries(controls.map((each) => [each.name, each[property(each)]])));
  form.addEventListener("input", save);
  return save;
}
