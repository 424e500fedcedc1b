// A researcher's look at a draft. The server stores nothing, so each call carries the visit so far.

const banner = document.getElementById("preview");
let sitting = "";

export const isPreview = banner !== null;

export async function askPreview(name, body) {
  const response = await fetch(banner.dataset.calls, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRFToken": banner.dataset.csrf },
    body: JSON.stringify({ name, body, sitting }),
  });
  // Signed out, or the draft is gone: the console's own page says which.
  if (response.redirected || [403, 404].includes(response.status)) location.reload();
  const reply = await response.json();
  sitting = reply.sitting ?? sitting;
  return reply;
}
