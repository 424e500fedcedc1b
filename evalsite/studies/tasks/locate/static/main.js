import { gettext } from "../../crowd/js/i18n.js";
import { addMark, placeMark } from "../../crowd/js/picture.js";
import { start } from "../../studies/js/main.js";
import { afterSearch } from "../../studies/js/rate.js";
import { locate } from "./locate.js";

function markOwn(picture, { box }) {
  if (box) placeMark(picture, addMark(picture, "own", gettext("Your box")), box);
}

start({ locate, ...afterSearch(markOwn) });
