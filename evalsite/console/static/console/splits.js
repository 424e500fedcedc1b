// A list with `data-splits` offers the splits of whichever dataset its form has chosen.

function follow(list) {
  const [splits, usual] = JSON.parse(list.dataset.splits)[list.form.elements.dataset.value];
  const chosen = splits.includes(list.value) ? list.value : usual;
  const blanks = [...list.options].filter((option) => !option.value);
  list.replaceChildren(...blanks, ...splits.map((split) => new Option(split, split)));
  list.value = chosen;
}

for (const list of document.querySelectorAll("[data-splits]")) {
  const { dataset } = list.form.elements;
  if (!dataset) continue;
  dataset.addEventListener("change", () => follow(list));
  // On Back, a browser restores the choice of dataset without saying so.
  addEventListener("pageshow", () => follow(list));
}
