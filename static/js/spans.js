// Spans of a provision's text. The server counts code points; the DOM counts UTF-16 units.

const codePoints = (text) => [...text].length;

export function spanOf(element, unitStart, unitEnd) {
  const text = element.textContent;
  const start = codePoints(text.slice(0, unitStart));
  const quote = text.slice(unitStart, unitEnd);
  return { address: element.dataset.address, start, end: start + codePoints(quote), quote, element };
}

/** The selected words, cut to the first provision that they touch; or null. */
export function selectedSpan() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  for (const element of document.querySelectorAll(".line > [data-address]")) {
    if (!range.intersectsNode(element) || !element.offsetParent) continue;
    const unitsTo = (node, offset, otherwise) => {
      if (!element.contains(node)) return otherwise;
      const before = new Range();
      before.setStart(element, 0);
      before.setEnd(node, offset);
      return before.toString().length;
    };
    const span = spanOf(element, unitsTo(range.startContainer, range.startOffset, 0), unitsTo(range.endContainer, range.endOffset, Infinity));
    if (span.quote.trim()) return span;
  }
  return null;
}

/** The DOM range of a span within its element. */
export function rangeOf(element, start, end) {
  const characters = [...element.textContent];
  const [from, to] = [start, end].map((offset) => characters.slice(0, offset).join("").length);
  const range = new Range();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; walker.nextNode(); at += walker.currentNode.length) {
    const node = walker.currentNode;
    if (at <= from && from <= at + node.length) range.setStart(node, from - at);
    if (at <= to && to <= at + node.length) range.setEnd(node, to - at);
  }
  return range;
}

/** Keeps the menu of what can be done with a selection beside it. `offers` says whether a button applies. */
export function followSelection(offers) {
  const menu = document.querySelector("#selection-menu");
  menu.addEventListener("mousedown", (event) => event.preventDefault()); // or the click would clear the selection
  const place = () => {
    const span = selectedSpan();
    for (const button of menu.children) button.hidden = !span || !offers(button.dataset.do, span);
    menu.hidden = [...menu.children].every((button) => button.hidden);
    if (menu.hidden) return;
    const box = getSelection().getRangeAt(0).getBoundingClientRect();
    menu.style.left = `${Math.min(box.left, innerWidth - menu.offsetWidth - 8)}px`;
    menu.style.top = `${Math.min(box.bottom + 14, innerHeight - 48)}px`;
  };
  document.addEventListener("selectionchange", place);
  document.addEventListener("scroll", place, true);
  // Browsers start no selection inside a link, so a keyword is plain text while the button is down.
  document.addEventListener("mousedown", ({ target, button }) => {
    const link = button === 0 && target.closest("a.keyword[href]");
    if (!link) return;
    const address = link.getAttribute("href");
    link.removeAttribute("href");
    document.addEventListener("mouseup", () => link.setAttribute("href", address), { once: true });
  });
  document.addEventListener("click", (event) => event.detail && event.target.closest("a.keyword") && selectedSpan() && event.preventDefault());
}

export function clearSelection() {
  getSelection().removeAllRanges();
  document.querySelector("#selection-menu").hidden = true; // removing the selected text fires no selectionchange
}
