// The law page: go to the provision asked for, and mark a keyword that was missed.
import { send } from "./requests.js";
import { clearSelection, followSelection, selectedSpan } from "./spans.js";

const law = document.querySelector("#law");
const wanted = law.dataset.at && document.getElementById(law.dataset.at);
if (wanted) {
  wanted.classList.add("wanted");
  wanted.scrollIntoView({ block: "center" });
}

const isSource = (span) => span && "source" in span.element.dataset;

async function addKeyword() {
  const span = selectedSpan();
  if (!isSource(span) || law.ariaBusy === "true") return;
  law.ariaBusy = "true";
  const body = new URLSearchParams({ source: span.address, start: span.start, end: span.end, quote: span.quote });
  const response = await send(law.dataset.keywordUrl, { method: "POST", body });
  law.ariaBusy = "false";
  if (!response) return; // the words stay selected, for another try
  clearSelection();
  location.assign(response.headers.get("HX-Replace-Url"));
}

followSelection((_, span) => isSource(span));
document.querySelector("#selection-menu").addEventListener("click", addKeyword);
document.addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() === "k" && !event.ctrlKey && !event.metaKey && !event.altKey) addKeyword();
});
