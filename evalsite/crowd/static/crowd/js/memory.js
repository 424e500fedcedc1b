// What must outlive a refresh. The history entry keeps it where storage is blocked; storage keeps it for a new tab.

import { isPreview } from "./preview.js";

// A later wave's link begins with the key of the earlier one, whose memory it shares.
const prefix = `refstudy:${document.querySelector("main").dataset.key?.split("~")[0]}:`;
const kept = { ...history.state };

function whereAllowed(action) {
  try {
    return isPreview ? null : action();
  } catch {
    return null;
  }
}

export function recall(name) {
  return kept[name] ?? whereAllowed(() => JSON.parse(localStorage.getItem(prefix + name)));
}

export function remember(name, value) {
  kept[name] = value;
  whereAllowed(() => history.replaceState(kept, ""));
  whereAllowed(() =>
    value === null
      ? localStorage.removeItem(prefix + name)
      : localStorage.setItem(prefix + name, JSON.stringify(value)),
  );
}

export function forget(...names) {
  for (const name of names) remember(name, null);
}
