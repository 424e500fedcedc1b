// A picture with boxes on it. Boxes are in the picture's own pixels and placed in percent, so no resize can move them.

import { gettext } from "./i18n.js";

const tags = new WeakMap();

export function element(tag, className, parent) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

/** Puts the image in the form's stage. `size` is the picture's size as annotated. */
export function mountPicture(form, image, size, alt) {
  form.style.setProperty("--ratio", size.width / size.height);
  const stage = form.querySelector(".stage");
  const frame = element("div", "picture", stage);
  frame.append(Object.assign(image, { alt, draggable: false }));
  return { stage, frame, size };
}

/** Adds a hidden mark. Its label stands under the picture, where it can cover nothing. */
export function addMark(picture, className, label) {
  const mark = element("div", `mark ${className}`, picture.frame);
  mark.hidden = true;
  if (!label) return mark;
  const legend = picture.stage.querySelector(".legend") ?? element("p", "legend", picture.stage);
  const tag = Object.assign(element("span", "tag", legend), { textContent: label, hidden: true });
  tag.dataset.mark = className;
  tags.set(mark, tag);
  return mark;
}

export function placeMark({ size }, mark, box) {
  mark.hidden = !box;
  if (tags.has(mark)) tags.get(mark).hidden = !box;
  if (!box) return;
  const [x, y, w, h] = inPercent(box, size);
  Object.assign(mark.style, { left: `${x}%`, top: `${y}%`, width: `${w}%`, height: `${h}%` });
}

/** Lets a tap give the picture the whole screen, and another tap or any shortcut give it back. */
export function offerEnlarging(form, signal) {
  const stage = form.querySelector(".stage");
  if (!stage) return;
  const button = Object.assign(element("button", "enlarge", stage), { type: "button" });
  const enlarge = (isLarge) => button.setAttribute("aria-pressed", form.classList.toggle("enlarged", isLarge));
  const pressesButton = ({ target, key }) => target === button && ["Enter", " "].includes(key);
  button.setAttribute("aria-label", gettext("Enlarge the picture"));
  button.addEventListener("click", () => enlarge(!form.matches(".enlarged")));
  document.addEventListener("keydown", (event) => pressesButton(event) || enlarge(false), { capture: true, signal });
  enlarge(false);
}

export function inPercent(values, { width, height }) {
  return values.map((value, index) => (100 * value) / (index % 2 ? height : width));
}
