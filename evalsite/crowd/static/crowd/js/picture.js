// A picture with boxes on it. Boxes are in the picture's own pixels and placed in percent, so no resize can move them.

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

export function addMark(picture, className, label) {
  const mark = element("div", `mark ${className}`, picture.frame);
  mark.hidden = true;
  if (label) element("span", "tag", mark).textContent = label;
  return mark;
}

export function placeMark({ size }, mark, box) {
  mark.hidden = !box;
  if (!box) return;
  const [x, y, w, h] = inPercent(box, size);
  Object.assign(mark.style, { left: `${x}%`, top: `${y}%`, width: `${w}%`, height: `${h}%` });
  mark.classList.toggle("at-top", y < 10);
  mark.classList.toggle("at-bottom", y + h > 90);
  mark.classList.toggle("at-right", x > 55);
}

export function inPercent(values, { width, height }) {
  return values.map((value, index) => (100 * value) / (index % 2 ? height : width));
}
