// Talking to the server outside htmx's attributes.

// Read each time, because signing in again in another tab changes it.
export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";

/** Shows a message; null shows the general one, and "" clears it. */
export function showFailure(message) {
  const banner = document.querySelector("#failure");
  banner.textContent = message ?? banner.dataset.error;
  banner.hidden = message === "";
  // An open dialog covers the banner, so it gets a copy.
  document.querySelector("dialog .error")?.remove();
  if (banner.hidden) return;
  const copy = Object.assign(document.createElement("p"), { className: "notice error", role: "alert", textContent: banner.textContent });
  document.querySelector("dialog[open] .buttons")?.before(copy);
}

let lastFailed = false;

/** The response, or null once the failure has been shown. */
export async function send(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, headers: { "HX-Request": "true", "X-CSRFToken": csrfToken() } });
    if (response.ok) {
      if (lastFailed) showFailure(""); // a search that works says nothing about a save that did not
      lastFailed = false;
      return response;
    }
    showFailure(response.headers.get("Content-Type")?.startsWith("text/plain") ? await response.text() : null);
  } catch {
    showFailure(document.querySelector("#failure").dataset.offline);
  }
  lastFailed = true;
  return null;
}

/** The elements of a fragment that the server renders. */
export async function fetchElements(url, query) {
  const response = await send(`${url}?${new URLSearchParams(query)}`);
  const template = document.createElement("template");
  template.innerHTML = response ? await response.text() : "";
  return [...template.content.children];
}
