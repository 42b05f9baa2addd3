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

/** The request id belongs to the screen, so a retry after a lost answer cannot save twice. */
export async function post(url, values = {}) {
  const current = screen();
  if (isBusy()) return;
  current.ariaBusy = "true";
  try {
    await htmx.ajax("POST", url, { source: current, target: current, swap: "outerHTML", values: { ...values, request_id: current.dataset.requestId } });
  } catch {
    // site.js has shown the failure, and the screen is as the annotator left it.
  } finally {
    current.ariaBusy = "false";
  }
}

export function decide(action, values = {}) {
  const { decideUrl, task, shown, latest } = screen().dataset;
  return post(decideUrl, { task, shown, latest, action, seconds: Math.round((performance.now() - shownAt) / 1000), ...values });
}

export const undo = () => post(screen().dataset.undoUrl);

/** Safari ends a composition before its Enter arrives, and then only the key code tells. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

const flagDialog = document.querySelector("#flag");
flagDialog.addEventListener("submit", async ({ target: form }) => {
  const before = screen();
  await decide("flag", { comment: form.elements.comment.value });
  if (screen() !== before) form.reset(); // otherwise the comment waits for a retry
});
export const flag = () => flagDialog.showModal();

document.addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Enter" && isComposing(event) && event.target.form) event.preventDefault();
  },
  true,
);
