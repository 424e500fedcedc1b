// The picture and what is drawn on it. All is placed in the picture's own pixels, so no resize can move it.

import { gettext } from "../../crowd/js/i18n.js";
import { loadPicture } from "../../crowd/js/loading.js";
import { element, inPercent, mountPicture } from "../../crowd/js/picture.js";
import { backOff, clearTrouble, showTrouble } from "../../crowd/js/retry.js";
import { fromTemplate } from "../../crowd/js/shell.js";

/** Resolves to the mounted picture, or to null if the screen was left first. */
export async function loadScene(screen, size, signal) {
  for (let failures = 0; !signal.aborted; failures++) {
    const image = await loadPicture(size.url);
    if (signal.aborted) break;
    if (image) {
      if (failures) clearTrouble();
      return mountPicture(screen, image, size, gettext("The picture for this round"));
    }
    showTrouble(gettext("The picture did not load. Trying again…"));
    signal.addEventListener("abort", clearTrouble);
    await backOff(failures);
  }
  return null;
}

/** Puts the picture's one marker of this kind at a point, or takes it away. */
export function place({ frame, size }, kind, point) {
  let marker = frame.querySelector(`.${kind}`);
  if (!point) return marker?.remove();
  marker ??= element("div", `marker ${kind}`, frame);
  const [x, y] = inPercent(point, size);
  Object.assign(marker.style, { left: `${x}%`, top: `${y}%` });
  return marker;
}

export function outline(picture, { box: [x, y, w, h], outline }) {
  if (picture.frame.querySelector(".outline")) return;
  const svg = fromTemplate("outline");
  const polygons = outline?.length ? outline : [[x, y, x + w, y, x + w, y + h, x, y + h]];
  svg.setAttribute("viewBox", `0 0 ${picture.size.width} ${picture.size.height}`);
  for (const group of svg.querySelectorAll("g")) {
    for (const points of polygons) {
      group.appendChild(document.createElementNS(svg.namespaceURI, "polygon")).setAttribute("points", points.join(" "));
    }
  }
  picture.frame.append(svg);
  place(picture, "beacon", [x + w / 2, y + h / 2]);
}
