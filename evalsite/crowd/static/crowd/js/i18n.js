// The page's wording in the study's language. The names are gettext's own, so that its tools find the texts.

const catalogue = JSON.parse(document.getElementById("catalogue")?.textContent ?? "{}");

function filled(text, values) {
  return text.replace(/%\((\w+)\)s/g, (_, name) => values[name]);
}

/** Translates a text, and puts `values` in its `%(name)s` places. */
export function gettext(text, values = {}) {
  return filled(catalogue[text] ?? text, values);
}

/** The same for a text that depends on a number, which it can show as `%(count)s`. */
export function ngettext(one, many, count, values = {}) {
  return gettext(count === 1 ? one : many, { count, ...values });
}
