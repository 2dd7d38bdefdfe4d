import { byId } from "./dom.js";

const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

export function listenForKeys({ open, close, forecast }) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, select")) return;
    if (target === byId("timeline-path")) return;
    if (target === byId("find")) {
      const typed = target.value.trim();
      if (key === "Enter" && typed) {
        target.value = "";
        open(typed);
      } else if (key === "Escape" && !target.value) close();
      else if (key === "ArrowDown") step(document.body, 1);
      else return;
    } else if (key === "/") byId("find").select();
    else if (key === "Escape") close();
    else if (key === "a") step(byId("agents"), 1);
    else if (key === "f") forecast();
    else if (Object.hasOwn(STEPS, key)) step(target, STEPS[key]);
    else if ((key === "Enter" || key === " ") && target.matches("g")) {
      target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else return;
    event.preventDefault();
  });
}

/** To the next or previous file, agent or finding of the panel in focus. */
function step(from, direction) {
  const panel = from.closest("section") ?? document.querySelector("#middle > :not([hidden])");
  const stops = [...panel.querySelectorAll("[data-path], [data-stop]")];
  const side = direction > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = stops.filter((stop) => from.compareDocumentPosition(stop) & side);
  ahead.at(direction > 0 ? 0 : -1)?.focus();
}
