// Marking words, by selecting or by typing them, as a keyword or as evidence; and naming an outside document.
import { isComposing } from "../keyboard.js";
import { fetchElements } from "../requests.js";
import { post, saveFrom } from "../screen.js";
import { clearSelection, followSelection, selectedSpan, spanOf } from "../spans.js";
import { addDocument, addEvidence, cursor, pane } from "./answer.js";

const applies = (purpose, span) => purpose === "mark" || "source" in span.element.dataset;
followSelection(applies);

/** Says whether it took effect. After a failure the words stay selected. */
async function apply(purpose, span) {
  const { address: source, start, end, quote } = span;
  if (purpose === "mark") addEvidence(span);
  else if (!(await post(document.querySelector("#source").dataset.keywordUrl, { source, start, end, quote }))) return false;
  clearSelection();
  return true;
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
  // Nobody types the variation selector that the text may have after a character.
  const pattern = new RegExp([...words].map((character) => `\\u{${character.codePointAt(0).toString(16)}}\\p{VS}?`).join(""), "gu");
  return [...new Set([...inCard, ...lines(source, ".own"), ...lines(source)])].flatMap((line) =>
    [...line.textContent.matchAll(pattern)].map((match) => spanOf(line, match.index, match.index + match[0].length)),
  );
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
saveFrom(wordsDialog, () => typing.span && apply(typing.purpose, typing.span));

const documentDialog = document.querySelector("#document");
const documentForm = documentDialog.querySelector("form");
const known = documentDialog.querySelector(".known");

async function listKnown() {
  const title = documentForm.elements.title.value;
  const records = await fetchElements(pane().dataset.outsideUrl, { title });
  if (title === documentForm.elements.title.value) known.replaceChildren(...records);
}

/** A title or a number will do. */
function requireName() {
  documentForm.elements.title.required = !documentForm.elements.number.value.trim();
}

export function nameDocument() {
  documentForm.reset();
  requireName();
  known.replaceChildren();
  documentDialog.showModal();
  listKnown();
}

export function reuseDocument({ title, number, url }) {
  documentDialog.close();
  addDocument({ title, number, url });
}

documentForm.addEventListener("input", requireName);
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
