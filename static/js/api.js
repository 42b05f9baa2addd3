import { csrfToken } from "./requests.js";

const node = document.querySelector("#api");
window.SwaggerUIBundle({
  domNode: node,
  url: node.dataset.schema,
  validatorUrl: null,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
