// Signing in and out, and the way out of a namespace that the token doesn't reach.

import { address, get } from "./api.js";
import { h } from "./dom.js";
import { empty, field } from "./parts.js";

export const signedIn = () => sessionStorage.getItem("token") !== null;

/** Leaves nothing of this person in the tab: no token, name, draft or decision to undo. */
export function signOut() {
  sessionStorage.clear();
  localStorage.removeItem("name");
  location.reload();
}

export function signIn(retry) {
  const input = h("input", { type: "password", required: true, "data-focus": true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const submit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", input.value.trim());
    retry();
  };
  const refused = signedIn();
  sessionStorage.removeItem("token");
  return empty("This server needs a token",
    h("p", null, "Ask whoever runs it for one. It is kept in this tab only."),
    refused && h("p.notice.bad", { role: "alert" }, "That token was not accepted."),
    h("form.sign-in", { onsubmit: submit }, field("Token", input), h("button.primary", null, "Continue")),
  );
}

export async function outOfReach(namespace, view) {
  const names = await get("namespaces", { namespace: null }).catch(() => []);
  return empty("Your token can’t open this namespace",
    h("p", null, "The link leads to ", h("bdi", null, namespace), ". Go on with what you may read, or sign in with another token."),
    h(".buttons.centred", null,
      h("a.button", { href: address("review") }, "Go to your queue"),
      names.slice(0, 5).map((name) => h("a.button", { href: address(view, { namespace: name }) }, h("bdi.clipped", null, name))),
      h("button", { type: "button", onclick: signOut }, "Use another token"),
    ),
  );
}
