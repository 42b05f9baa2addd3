// What each key and button of the delegation screen does.
import { isComposing } from "../keyboard.js";
import { showFailure } from "../requests.js";
import { decide, flag, isBusy, onScreen, screen, undo } from "../screen.js";
import * as answer from "./answer.js";
import * as finding from "./finding.js";
import { markWords, nameDocument, reuseDocument } from "./marking.js";

function save() {
  const chosen = answer.current();
  if (!chosen) return showFailure(document.querySelector("#answer output").dataset.none);
  return decide("answer", { answer: JSON.stringify(chosen) });
}

function neighbour(step) {
  const cards = answer.listed();
  answer.pick(cards[cards.indexOf(answer.cursor()) + step]);
}

const ACTIONS = {
  save,
  undo,
  flag,
  skip: () => decide("skip"),
  help: () => document.querySelector("#help").showModal(),
  close: () => document.querySelector("dialog[open]")?.close(),
  verdict: ({ verdict }) => (verdict === "outside" && answer.pane().dataset.verdict === verdict ? nameDocument() : answer.setVerdict(verdict)),
  document: nameDocument,
  reuse: reuseDocument,
  keyword: () => markWords("keyword"),
  mark: () => markWords("mark"),
  unfold: answer.unfold,
  wider: () => finding.move("wider"),
  narrower: () => finding.move("narrower"),
};

const verdict = (name) => () => ACTIONS.verdict({ verdict: name });
const KEYS = {
  Enter: save,
  Escape: finding.leaveSearch,
  ArrowUp: () => neighbour(-1),
  ArrowDown: () => neighbour(1),
  "Shift+ArrowUp": () => finding.extend("previous"),
  "Shift+ArrowDown": () => finding.extend("next"),
  ArrowLeft: ACTIONS.wider,
  ArrowRight: ACTIONS.narrower,
  ",": () => finding.move("previous"),
  ".": () => finding.move("next"),
  " ": answer.unfold,
  PageUp: () => answer.scrollSource(-1),
  PageDown: () => answer.scrollSource(1),
  "/": finding.focusSearch,
  "?": ACTIONS.help,
  n: verdict("unexercised"),
  m: verdict("not_imported"),
  l: verdict("local"),
  o: verdict("outside"),
  "Shift+o": nameDocument,
  x: verdict("not_keyword"),
  k: ACTIONS.keyword,
  e: ACTIONS.mark,
  d: () => answer.dropEvidence(),
  s: ACTIONS.skip,
  f: flag,
  u: undo,
};

// A key pressed while a card is being fetched waits its turn, so Enter saves what the annotator meant.
// It belongs to the screen that it was pressed on, and never decides the next one unseen.
let fetching = null;
function inTurn(action) {
  const pressedOn = screen();
  const run = () => (screen() === pressedOn && !isBusy() ? action() : null);
  const result = fetching ? fetching.then(run) : run();
  if (!(result instanceof Promise)) return;
  const mine = (fetching = result.catch(reportError).then(() => fetching === mine && (fetching = null)));
}

function keyAction(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : (event.shiftKey ? "Shift+" : "") + event.key;
  if (!screen().dataset.task) return key === "u" && undo;
  if (event.target.id === "find") {
    const picks = { Enter: "only", "Shift+Enter": "add", ArrowDown: "only" };
    return key === "Escape" ? finding.leaveSearch : picks[key] && (() => finding.pickFirstResult(picks[key]));
  }
  if (["Enter", " "].includes(key) && event.target.closest("a, button")) return null;
  if (key.startsWith("Shift+Arrow") && !getSelection().isCollapsed) return null; // adjusting a selection
  // By position, since Shift and Alt change the character.
  const digit = event.code.match(/^Digit(\d)$/)?.[1] ?? key.match(/^\d$/)?.[0];
  if (!digit) return event.altKey ? null : ((event.shiftKey && KEYS[`Shift+${key}`]) || KEYS[key]);
  return () => {
    const card = answer.listed()[(Number(digit) + 9) % 10];
    return event.altKey ? card && finding.extend("range", card) : answer.pick(card, event.shiftKey ? "toggle" : "only");
  };
}

document.addEventListener("keydown", (event) => {
  if (isComposing(event) || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  const action = keyAction(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) inTurn(action); // a held Enter must not run through the queue
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  const card = event.target.closest(".card");
  if (event.detail && event.target.closest("#screen button, .card input, .card a")) screen().focus(); // so that Enter saves
  if (event.detail > 1 && ["save", "skip"].includes(button?.dataset.do)) return; // the rest of a double click
  if (button) inTurn(() => ACTIONS[button.dataset.do](button.dataset));
  else if (!card || event.target.closest("a, button")) return;
  else if (event.target.matches("input") || event.ctrlKey || event.metaKey) answer.pick(card, "toggle");
  else if (event.shiftKey) inTurn(() => finding.extend("range", card));
  else if (getSelection().isCollapsed) answer.pick(card, card.classList.contains("picked") ? "add" : "only");
});
document.addEventListener("mousedown", (event) => event.shiftKey && event.target.closest(".card") && event.preventDefault());
document.addEventListener("input", (event) => event.target.id === "find" && !event.isComposing && finding.searchSoon());
document.addEventListener("compositionend", (event) => event.target.id === "find" && finding.searchSoon());
// A closing dialog would hand the focus back to its button, which would then take the next Enter.
document.addEventListener(
  "close",
  ({ target: dialog }) => {
    dialog.querySelector(".error")?.remove();
    if (document.activeElement.id !== "find") screen().focus({ preventScroll: true });
  },
  true,
);

onScreen(answer.start);
