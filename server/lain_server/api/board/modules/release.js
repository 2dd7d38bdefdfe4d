// Ask before taking a claim away, or say why this page cannot.

import { byId, h } from "./dom.js";
import { agentName, code, sentence } from "./parts.js";
import { ago } from "./words.js";

const NO_TOKEN =
  "This page was opened without the local token, so it can only look. " +
  "Run `lain board` on the coordinator's machine for one that can release claims.";

/** `release` does it, and fails with a sentence. */
export function askToRelease(board, row, release) {
  const dialog = byId("release");
  const show = (title, content, ...buttons) => {
    const actions = h("p", { class: "row actions" }, buttons);
    dialog.replaceChildren(h("h2", { id: "release-title" }, title), h("p", {}, content), actions);
    buttons[0].addEventListener("click", () => dialog.close());
    dialog.showModal();
    buttons[0].focus();
  };
  const refuse = (reason) => show("Not released", sentence(reason), h("button", {}, "Close"));
  if (!board.may_release) return refuse(NO_TOKEN);

  const confirm = h("button", { class: "primary" }, "Release");
  confirm.addEventListener("click", () => {
    confirm.disabled = true;
    release().then(
      () => dialog.close(),
      (error) => refuse(error.message),
    );
  });
  const claimed = [
    agentName(row),
    " claimed ",
    code(row.path),
    ` ${ago(row.claim.claimed_at, board.now)}. `,
  ];
  const effect = "Other agents will be free to edit it. No file is changed.";
  show("Release this claim?", [claimed, effect], h("button", {}, "Cancel"), confirm);
}
