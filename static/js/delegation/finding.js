// Getting cards that were not suggested: by search, and by moving about the law's tree.
import { fetchElements } from "../requests.js";
import { cursor, listed, pane, pick, picked, render } from "./answer.js";

const box = () => document.querySelector("#find");
const twinIn = (list, card) => [...list.children].find((other) => other.dataset.target === card.dataset.target);
let timer;
let searched = { pane: null, query: "", done: Promise.resolve() };

export function focusSearch() {
  box().focus();
  box().select();
}

export function searchSoon() {
  clearTimeout(timer);
  timer = setTimeout(search, 180);
}

/** Resolves when the results for what is in the box are showing. */
export function search() {
  clearTimeout(timer);
  if (!box()) return null;
  const query = box().value.trim();
  if (searched.pane === pane() && searched.query === query) return searched.done;
  const mine = { pane: pane(), query };
  searched = mine;
  mine.done = (async () => {
    const cards = query ? await fetchElements(box().dataset.url, { q: query }) : [];
    if (searched !== mine || pane() !== mine.pane) return;
    if (query && !cards.length) mine.query = null; // the request failed, so Enter tries again
    // What was picked from earlier results stays in the answer.
    const suggested = pane().querySelector("#suggested");
    for (const card of pane().querySelectorAll("#found .picked")) {
      const twin = twinIn(suggested, card);
      if (twin) twin.replaceWith(card);
      else suggested.append(card);
    }
    pane().querySelector("#found").replaceChildren(...cards);
    pane().classList.toggle("searching", Boolean(query));
    if (query) cursor()?.classList.remove("cursor");
    else if (!cursor()) picked().at(-1)?.classList.add("cursor");
    pane().querySelector(".scroll").scrollTop = 0;
    render();
    cursor()?.scrollIntoView({ block: "nearest" });
  })();
  return mine.done;
}

export async function pickFirstResult(how) {
  await search();
  if (box().value.trim() && !listed().length) return;
  box().blur();
  if (box().value.trim()) pick(listed()[0], how);
}

export function leaveSearch() {
  box().value = "";
  box().blur();
  return search();
}

const fetchMove = (card, move, to) => fetchElements(pane().dataset.moveUrl, { address: card.dataset.target, move, to });

/** Replaces the picked card with a wider, narrower or neighbouring one. */
export async function move(direction) {
  const card = cursor();
  if (!card) return;
  // Narrowing goes back the way that widening came, or else towards the evidence.
  const towards = card.dataset.from ?? JSON.parse(card.dataset.evidence)[0]?.address ?? "";
  const [fetched] = await fetchMove(card, direction, towards);
  if (!fetched || !card.isConnected) return;
  const moved = twinIn(card.parentElement, fetched) ?? fetched;
  if (direction === "wider") moved.dataset.from = card.dataset.from ?? card.dataset.target;
  else if (direction === "narrower" && card.dataset.from !== moved.dataset.target && card.dataset.from) moved.dataset.from = card.dataset.from;
  card.classList.remove("picked");
  if (moved === fetched) card.replaceWith(moved);
  pick(moved, "add");
}

/** Adds the neighbour of the picked card, or the whole run from it to another card. */
export async function extend(direction, last) {
  let card = cursor() ?? picked().at(-1);
  if (!card) return pick(last);
  const origin = card;
  const run = await fetchMove(card, direction, last?.dataset.target ?? "");
  if (!origin.isConnected) return;
  // A run of articles takes the place of a paragraph that began it.
  if (last && run.length && !run.some((other) => other.dataset.target === origin.dataset.target)) origin.classList.remove("picked");
  for (const added of run) {
    const known = twinIn(card.parentElement, added);
    if (!known) card[direction === "previous" ? "before" : "after"](added);
    card = known ?? added;
    pick(card, "add");
  }
}
