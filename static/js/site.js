// What every page needs: CSRF tokens on requests, failures shown, and upload progress.
import "./keyboard.js";
import { csrfToken, showFailure } from "./requests.js";

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:afterRequest", ({ detail: { xhr, successful } }) => {
  if (successful) showFailure("");
  else if (xhr.status) showFailure(xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") ? xhr.responseText : null);
});
for (const name of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, () => showFailure(document.querySelector("#failure").dataset.offline));
}

const upload = document.querySelector("#upload");
if (upload) {
  const bar = upload.querySelector("progress");
  upload.addEventListener("htmx:confirm", (event) => {
    const bytes = [...upload.elements.files.files].reduce((sum, file) => sum + file.size, 0);
    if (bytes > Number(upload.dataset.limit)) {
      event.preventDefault();
      showFailure(upload.dataset.tooLarge);
    }
  });
  upload.addEventListener("htmx:xhr:progress", ({ detail }) => {
    bar.hidden = false;
    if (detail.total) bar.value = detail.loaded / detail.total;
  });
  upload.addEventListener("htmx:afterRequest", ({ detail }) => {
    bar.hidden = true;
    if (detail.successful) upload.reset();
  });
}
