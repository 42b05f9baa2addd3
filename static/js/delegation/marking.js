// Marking words, by selecting or by typing them, as a keyword or as evidence; and naming an outside document.
import { fetchElements } from "../requests.js";
import { isComposing, post } from "../screen.js";
import { followSelection, selectedSpan, spanOf } from "../spans.js";
import { addDocument, addEvidence, cursor, pane } from "./answer.js";

const applies = (purpose, span) => purpose === "mark" || "source" in span.element.dataset;
followSelection(applies);

function apply(purpose, span) {
  getSelection().removeAllRanges();
  if (purpose === "mark") return addEvidence(span);
  return post(document.querySelector("#source").dataset.keywordUrl, { source: span.address, start: span.start, end: span.end, quote: span.quote });
}

const wordsDialog = document.querySelector("#words");
const wordsInput = wordsDialog.querySelector("input");
let typing = { purpose: "", nth: 0, span: null };

/** `purpose` is "keyword" or "mark". Without a selection, the words are asked for. */
export function markWords(purpose) {
  const span = selectedSpan();
  if (span && applies(purpose, span)) return apply(purpose, span);
  typing = { purpose, nth: 0, span: null };
  for (const label of wordsDialog.querySelectorAll("[data-for]")) label.hidden = label.dataset.for !== purpose;
  wordsInput.value = "";
  preview();
  wordsDialog.showModal();
}

function occurrences(words) {
  const lines = (owner, selector = ".line") => [...owner.querySelectorAll(`${selector} > [data-address]`)];
  const source = document.querySelector("#source");
  const inCard = typing.purpose === "mark" && cursor() ? lines(cursor()) : [];
  return [...new Set([...inCard, ...lines(source, ".own"), ...lines(source)])].flatMap((line) => {
    const found = [];
    for (let at = line.textContent.indexOf(words); at >= 0; at = line.textContent.indexOf(words, at + words.length)) {
      found.push(spanOf(line, at, at + words.length));
    }
    return found;
  });
}

function preview() {
  const shown = wordsDialog.querySelector(".preview");
  const words = wordsInput.value.trim();
  const found = words ? occurrences(words) : [];
  typing.nth = (typing.nth + found.length) % found.length || 0;
  const span = (typing.span = found[typing.nth]);
  wordsInput.setCustomValidity(span || !words ? "" : shown.dataset.none);
  if (!span) return shown.replaceChildren(words && shown.dataset.none);
  const characters = [...span.element.textContent];
  const mark = Object.assign(document.createElement("mark"), { textContent: span.quote });
  const before = characters.slice(Math.max(0, span.start - 24), span.start).join("");
  shown.replaceChildren(`${typing.nth + 1} / ${found.length}　…${before}`, mark, `${characters.slice(span.end, span.end + 24).join("")}…`);
}

const vertical = (event) => (isComposing(event) ? 0 : { ArrowUp: -1, ArrowDown: 1 }[event.key]);

wordsInput.addEventListener("input", () => {
  typing.nth = 0;
  preview();
});
wordsInput.addEventListener("keydown", (event) => {
  if (!vertical(event)) return;
  event.preventDefault();
  typing.nth += vertical(event);
  preview();
});
wordsDialog.addEventListener("submit", () => typing.span && apply(typing.purpose, typing.span));

const documentDialog = document.querySelector("#document");
const documentForm = documentDialog.querySelector("form");
const known = documentDialog.querySelector(".known");

async function listKnown() {
  const title = documentForm.elements.title.value;
  const records = await fetchElements(pane().dataset.outsideUrl, { title });
  if (title === documentForm.elements.title.value) known.replaceChildren(...records);
}

export function nameDocument() {
  documentForm.reset();
  documentDialog.showModal();
  listKnown();
}

export function reuseDocument({ title, number, url }) {
  documentDialog.close();
  addDocument({ title, number, url });
}

documentForm.elements.title.addEventListener("input", listKnown);
documentDialog.addEventListener("keydown", (event) => {
  if (!vertical(event)) return;
  event.preventDefault();
  const stops = [documentForm.elements.title, ...known.querySelectorAll("button")];
  stops[stops.indexOf(event.target) + vertical(event)]?.focus();
});
documentDialog.addEventListener("submit", () => {
  const record = Object.fromEntries([...new FormData(documentForm)].map(([name, value]) => [name, value.trim()]));
  if (record.title || record.number) addDocument(record);
});
