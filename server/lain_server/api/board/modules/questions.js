// Ask before anything is changed, or say why this page cannot change it.

import { diffs } from "./diff.js";
import { byId, h, render } from "./dom.js";
import { agentName, code, command, sentence } from "./parts.js";
import { ago, counted } from "./words.js";

const NO_TOKEN =
  "This page was opened without the local token, so it can only look. " +
  "Run `lain board` on the coordinator's machine for one that can act.";
const WARNINGS_SHOWN = 6;
const paragraph = (...content) => h("p", {}, content);
let latest = 0;

/** `act` calls a tool, and refreshes the board. */
export function askToRelease(board, row, act) {
  const claim = { holder: row.agent_id, root: row.workspace, path: row.path };
  const claimed = [
    agentName(row),
    " claimed ",
    code(row.path),
    ` ${ago(row.claim.claimed_at, board.now)}. `,
  ];
  ask(board, "Not released", () => ({
    title: "Release this claim?",
    content: paragraph(claimed, "Other agents will be free to edit it. No file is changed."),
    verb: "Release",
    confirm: () => act("release_claim", claim).then(() => null),
  }));
}

export function askToUndo(board, agent, request, act) {
  ask(board, "Not undone", async () => {
    const { files, fingerprint, warnings, blocked } = await act("preview_undo", request);
    const cautions = warnings
      .slice(0, WARNINGS_SHOWN)
      .map((each) => h("p", { class: "warn" }, each));
    if (warnings.length > cautions.length)
      cautions.push(paragraph(`And ${warnings.length - cautions.length} more.`));
    if (blocked) {
      const why = paragraph(
        "Others have built on this change. Undo theirs first, or undo it file by file.",
      );
      return { title: "Not undone", content: [why, cautions] };
    }
    const isLive = board.agentOf(agent.agent_id)?.state !== "ended";
    return {
      title: ["Undo the change of ", agentName(agent), "?"],
      content: [
        paragraph(
          `This edits ${counted(files.length, "file")} as shown. Everyone else's lines stay.`,
          isLive && " The agent has not ended, and will be told.",
        ),
        cautions,
        h(
          "div",
          { class: "preview", tabindex: 0 },
          diffs(files, "`lain undo --dry-run` prints it."),
        ),
      ],
      isPreview: true,
      verb: "Undo",
      confirm: async () => done("Undone", await act("confirm_undo", { ...request, fingerprint })),
    };
  });
}

export function askToRecover(board, request, act) {
  ask(board, "Not brought back", async () => {
    const { files, fingerprint } = await act("preview_recovery", request);
    return {
      title: "Bring back the lost lines?",
      content: [
        paragraph(
          `This edits ${counted(files.length, "file")} as shown, and keeps later work. `,
          "Where both sides changed one line, both versions will be there.",
        ),
        h(
          "div",
          { class: "preview", tabindex: 0 },
          diffs(files, "`lain restore --lost --into` writes a copy."),
        ),
      ],
      isPreview: true,
      verb: "Bring back",
      confirm: async () =>
        done("Brought back", await act("confirm_recovery", { ...request, fingerprint })),
    };
  });
}

export function askToDismiss(board, request, act) {
  ask(board, "Not dismissed", () => ({
    title: "Dismiss this loss?",
    content: paragraph(
      "It leaves this list, and no file is changed. Open the file to bring its lines back later.",
    ),
    verb: "Dismiss",
    confirm: () => act("dismiss_loss", request).then(() => null),
  }));
}

function done(title, { paths, way_back, unstage }) {
  const changed = paragraph(
    `${counted(paths.length, "file")} changed.`,
    way_back && " To reverse that:",
  );
  const staged = h(
    "p",
    { class: "warn" },
    "The change is still staged. To keep it out of the next commit:",
  );
  return {
    title,
    content: [changed, way_back && command(way_back), unstage && [staged, command(unstage)]],
  };
}

/** `prepare` gives the question. Its `confirm` gives what to say afterwards, if anything. */
async function ask(board, refusal, prepare) {
  if (!board.may_release) return show({ title: refusal, content: paragraph(sentence(NO_TOKEN)) });
  const dialog = byId("question");
  const turn = ++latest;
  const refuse = (error, retry) => ({
    title: refusal,
    content: paragraph(sentence(error.message)),
    ...retry,
  });
  show({ title: "Looking…" });
  const question = await Promise.resolve().then(prepare).catch(refuse);
  if (turn !== latest || !dialog.open) return;
  show(question, async () => {
    const again = question.isPreview && { verb: "Preview again" };
    const outcome = await question.confirm().catch((error) => refuse(error, again));
    if (outcome) show(outcome, () => ask(board, refusal, prepare));
    else dialog.close();
  });
}

function show({ title, content, verb }, onConfirm) {
  const dialog = byId("question");
  const cancel = h("button", {}, verb ? "Cancel" : "Close");
  const confirm = verb && h("button", { class: "primary" }, verb);
  dialog.replaceChildren();
  render(
    dialog,
    h("h2", { id: "question-title" }, title),
    content,
    h("p", { class: "row actions" }, cancel, confirm),
  );
  cancel.addEventListener("click", () => dialog.close());
  confirm?.addEventListener("click", () => {
    confirm.disabled = true;
    onConfirm();
  });
  if (!dialog.open) dialog.showModal();
  cancel.focus();
}
