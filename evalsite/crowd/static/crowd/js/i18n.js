// The page's wording in the study's language. The names are gettext's own, so that its tools find the texts.

// Each catalogue has `texts`, and as `forms` the plural form of each number up to 199.
const catalogues = JSON.parse(document.getElementById("catalogue")?.textContent ?? "[]");
const { lang, dir } = document.documentElement;
const PERIOD = 100;

/** A number as the language writes it. The digits are always those of the number keys. */
export function formatNumber(number, options = {}) {
  return number.toLocaleString(lang, { numberingSystem: "latn", ...options });
}

/** Words joined as the language lists them, with its word for "and". */
export function formatList(words) {
  return new Intl.ListFormat(lang).format(words.map(String));
}

function shown(value) {
  if (typeof value === "number") return formatNumber(value);
  // A name or a quotation in another script must not reorder the sentence around it.
  return dir === "rtl" ? `\u2068${value}\u2069` : value;
}

function filled(text, values) {
  return text.replace(/%%|%\((\w+)\)[sd]/g, (mark, name) => (!name ? "%" : name in values ? shown(values[name]) : mark));
}

function find(text, count = 1) {
  const catalogue = catalogues.find(({ texts }) => Object.hasOwn(texts, text));
  const entry = catalogue?.texts[text];
  const whole = Math.abs(Math.trunc(count));
  return Array.isArray(entry) ? entry[catalogue.forms[Math.min(whole, PERIOD + (whole % PERIOD))]] : entry;
}

/** Translates a text, and puts `values` in its `%(name)s` places. */
export function gettext(text, values = {}) {
  return filled(find(text) ?? text, values);
}

/** The same for a text that depends on a number, which it can show as `%(count)s`. */
export function ngettext(one, many, count, values = {}) {
  return filled(find(one, count) ?? (count === 1 ? one : many), { count, ...values });
}
