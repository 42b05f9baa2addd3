// The part of the annotation screen that every kind of task shares: saving, and moving on only once it is saved.

export const screen = () => document.querySelector("#screen");
export const isBusy = () => screen().ariaBusy === "true";
let shownAt = performance.now();

/** Runs now, and each time the server's answer replaces the screen. */
export function onScreen(start) {
  const run = () => {
    shownAt = performance.now();
    screen().focus({ preventScroll: true });
    if (screen().dataset.task) start();
  };
  document.addEventListener("htmx:afterSettle", run);
  run();
}

/** Says whether it was saved. The request id belongs to the screen, so a retry after a lost answer cannot save twice. */
export async function post(url, values = {}) {
  const current = screen();
  if (isBusy()) return false;
  current.ariaBusy = "true";
  try {
    await htmx.ajax("POST", url, { source: current, target: current, swap: "outerHTML", values: { ...values, request_id: current.dataset.requestId } });
  } catch {
    // site.js has shown the failure, and the screen is as the annotator left it.
  } finally {
    current.ariaBusy = "false";
  }
  return screen() !== current;
}

export function decide(action, values = {}) {
  const { decideUrl, task, shown, latest } = screen().dataset;
  return post(decideUrl, { task, shown, latest, action, seconds: Math.round((performance.now() - shownAt) / 1000), ...values });
}

export const undo = () => post(screen().dataset.undoUrl);

/** Keeps a dialog open until what it asked for is saved, so that Enter after a failure retries the same thing. */
export function saveFrom(dialog, save) {
  dialog.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await save()) dialog.close();
  });
}

const flagDialog = document.querySelector("#flag");
saveFrom(flagDialog, () => decide("flag", { comment: flagDialog.querySelector("input").value }));
document.addEventListener("htmx:afterSettle", () => flagDialog.querySelector("form").reset());
export const flag = () => flagDialog.showModal();

// A save takes less time than a double tap, whose second Enter would accept the next keyword unread.
const DOUBLE_TAP_MS = 250;
let previous = {};
document.addEventListener(
  "keydown",
  (event) => {
    const { key, timeStamp } = event;
    const doubled = key === "Enter" && previous.key === key && timeStamp - previous.timeStamp < DOUBLE_TAP_MS;
    if (doubled && previous.screen !== screen()) {
      event.preventDefault();
      event.stopPropagation();
    } else previous = { key, timeStamp, screen: screen() };
  },
  true,
);
