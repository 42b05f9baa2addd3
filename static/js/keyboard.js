// Presses of Enter that are not meant as a command.

/** Safari ends a composition before its Enter arrives, and then only the key code tells. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

document.addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Enter" && isComposing(event) && event.target.form) event.preventDefault();
  },
  true,
);
