// The answer being put together. Its state is the page: picked cards, the verdict, and their data attributes.
import { showFailure } from "../requests.js";
import { rangeOf } from "../spans.js";

export const pane = () => document.querySelector("#targets");
const source = () => document.querySelector("#source");
/** In the order of their laws, whatever their rank. */
export const picked = () => [...pane().querySelectorAll(".card.picked")].sort((one, other) => one.dataset.order - other.dataset.order);
export const cursor = () => pane().querySelector(".card.cursor");
/** The cards that the digits stand for. */
export const listed = () => [...pane().querySelectorAll(pane().classList.contains("searching") ? "#found .card" : "#suggested .card")];

const read = (element, name) => JSON.parse(element.dataset[name]);
const change = (element, name, edit) => {
  element.dataset[name] = JSON.stringify(edit(read(element, name)));
  render();
};
const TAKES_DOCUMENTS = ["targets", "outside", "local", "not_imported"];
let suggested;

export function start() {
  pane().querySelector(".card.picked")?.classList.add("cursor");
  suggested = choice();
  render();
  revealKeyword();
}

/** Shows the article from its start if the keyword's provision fits, or else as much of that provision as there is room for. */
function revealKeyword() {
  const own = source().querySelector(".own");
  const room = source().querySelector(".scroll").getBoundingClientRect();
  if (own.getBoundingClientRect().bottom <= room.bottom) return;
  (own.offsetHeight < room.height ? own : document.querySelector("#keyword")).scrollIntoView({ block: "center" });
}

export function scrollSource(pages) {
  const box = source().querySelector(".scroll");
  box.scrollTop += pages * box.clientHeight * 0.8;
}

/** `how` is "only", "add" or "toggle". */
export function pick(card, how = "only") {
  if (!card) return;
  const dropping = how === "toggle" && card.classList.contains("picked");
  for (const other of pane().querySelectorAll(".card")) {
    if (how === "only" || other.dataset.target === card.dataset.target) other.classList.remove("picked");
    other.classList.remove("cursor", "open");
  }
  card.classList.toggle("picked", !dropping);
  (dropping ? picked().at(-1) : card)?.classList.add("cursor");
  pane().dataset.verdict = "targets";
  render();
  cursor()?.scrollIntoView({ block: "nearest" });
}

export function unfold() {
  cursor()?.classList.toggle("open");
  render();
}

export function setVerdict(verdict) {
  for (const card of picked()) card.classList.remove("picked", "cursor", "open");
  pane().dataset.verdict = verdict;
  render();
  pane().querySelector(".scroll").scrollTop = 0;
}

export function addDocument(record) {
  if (!TAKES_DOCUMENTS.includes(pane().dataset.verdict) || !(picked().length || pane().dataset.verdict !== "targets")) setVerdict("outside");
  change(pane(), "outside", (records) => [...records.filter((other) => other.title !== record.title || other.number !== record.number), record]);
}

export function addEvidence({ element, ...span }) {
  const card = element.closest(".card");
  if (card && !card.classList.contains("picked")) pick(card);
  change(card ?? source(), "evidence", (spans) => [...spans, { ...span, type: "marked", label: `「${[...span.quote].slice(0, 20).join("")}」` }]);
}

export function dropEvidence(owner = cursor() && read(cursor(), "evidence").length ? cursor() : source(), index = -1) {
  change(owner, "evidence", (spans) => spans.toSpliced(index, 1));
}

const documents = () => (TAKES_DOCUMENTS.includes(pane().dataset.verdict) ? read(pane(), "outside") : []);
const choice = () => JSON.stringify([pane().dataset.verdict, picked().map((card) => card.dataset.target)]);

/** What Enter saves, or null while nothing is chosen. */
export function current() {
  const { verdict } = pane().dataset;
  if (verdict === "targets" && !picked().length) return null;
  const spans = [...picked(), source()].flatMap((owner) => read(owner, "evidence"));
  return {
    verdict,
    targets: picked().map((card) => card.dataset.target),
    outside: documents(),
    evidence: spans.map(({ type, address, start, end, quote }) => ({ type, address, start, end, quote })),
  };
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const dropButton = (onclick) => element("button", { onclick, title: pane().dataset.drop, ariaLabel: pane().dataset.drop, tabIndex: -1 }, "×");
const nameOf = ({ title, number }) => (title && number ? `${title}（${number}）` : title || number);

export function render() {
  const { verdict } = pane().dataset;
  const numbered = listed();
  for (const card of pane().querySelectorAll(".card")) {
    const rank = numbered.indexOf(card);
    card.querySelector(".rank").textContent = rank >= 0 && rank < 10 ? (rank + 1) % 10 : "";
    card.querySelector("input").checked = card.classList.contains("picked");
    renderReasons(card, card.classList.contains("picked"));
  }
  renderReasons(source(), true);
  // Many systems hide scroll bars, so the card itself says that there is more.
  const text = cursor()?.querySelector(".law-text");
  cursor()?.classList.toggle("clipped", text.scrollHeight > text.clientHeight + 2);

  const banner = pane().querySelector("#verdict");
  banner.hidden = verdict === "targets";
  for (const part of banner.children) part.hidden = !part.dataset.for.split(" ").includes(verdict);
  for (const button of document.querySelectorAll("button[data-verdict]")) button.ariaPressed = String(button.dataset.verdict === verdict);
  pane().querySelector("#documents").replaceChildren(
    ...documents().map((record, index) =>
      element("li", {}, `${nameOf(record)} ${record.url}`, dropButton(() => change(pane(), "outside", (records) => records.toSpliced(index, 1)))),
    ),
  );

  const output = document.querySelector("#answer output");
  const words = [banner.querySelector("p:not([hidden]) b")?.textContent, ...citations(), ...documents().map(nameOf)].filter(Boolean);
  output.textContent = output.title = words.join("、") || output.dataset.none;
  if (words.length && document.querySelector("#failure").textContent === output.dataset.none) showFailure("");
  document.querySelector("#confidence")?.toggleAttribute("hidden", choice() !== suggested);
  highlight();
}

/** As an editor would list them: the law's title only where it changes. */
function citations() {
  const title = (card) => card?.querySelector(".title").textContent;
  return picked().map((card, index, cards) =>
    title(card) === title(cards[index - 1]) ? card.querySelector("h3 b").textContent : card.dataset.citation,
  );
}

function renderReasons(owner, droppable) {
  owner.querySelector(".reasons").replaceChildren(
    ...read(owner, "evidence").map((span, index) =>
      element("span", { className: `chip ${span.type}` }, span.label, droppable ? dropButton(() => dropEvidence(owner, index)) : ""),
    ),
  );
}

/** Marks the evidence in both panes without touching the text, whose offsets must not move. */
function highlight() {
  const ranges = { citation: [], phrase: [], marked: [] };
  const lineIn = (owner, address) => [...owner.querySelectorAll(".line > [data-address]")].find((line) => line.dataset.address === address);
  const own = lineIn(source(), source().dataset.address);
  for (const owner of [cursor(), source()].filter(Boolean)) {
    for (const [index, span] of read(owner, "evidence").entries()) {
      const line = lineIn(owner, span.address);
      if (!line) continue;
      const marks = ranges[span.type] ?? ranges.citation;
      const range = rangeOf(line, span.start, span.end);
      marks.push(range);
      if (owner !== source() && !index) reveal(owner.querySelector(".law-text"), range);
      if ("source_start" in span) marks.push(rangeOf(own, span.source_start, span.source_start + span.end - span.start));
      if (marks === ranges.citation) marks.push(rangeOf(source().querySelector("h2"), 0, source().querySelector("h2").firstChild?.length ?? 0));
    }
  }
  for (const [name, found] of Object.entries(ranges)) CSS.highlights?.set(name, new Highlight(...found));
}

function reveal(box, range) {
  const below = range.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (below < 0 || below > box.clientHeight - 50) box.scrollTop += below - 30;
}
