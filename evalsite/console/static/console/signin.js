// A second press would cancel the reply to the first, which has spent the link and carries the session.

const form = document.getElementById("signin");
const RETRY_AFTER = 10_000;

form.addEventListener("submit", () => {
  const button = form.querySelector("button");
  button.disabled = true;
  setTimeout(() => (button.disabled = false), RETRY_AFTER);
});
