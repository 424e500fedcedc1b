const LONG = 80;

export function showDescription(element, text) {
  const isAbsent = text.trim() === "";
  element.textContent = isAbsent ? "No description was given." : text;
  element.classList.toggle("absent", isAbsent);
  element.classList.toggle("long", text.length > LONG);
}
