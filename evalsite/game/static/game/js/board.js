// The leaderboard, wherever the page shows one.

import { formatNumber, gettext, ngettext } from "../../crowd/js/i18n.js";
import { fromTemplate } from "../../crowd/js/shell.js";

let board = null;
let you = null;

/** The first letters of the first two words. Arabic would join two letters into one word, so it gets one. */
function initialsOf(nickname) {
  const letters = nickname.split(" ").flatMap((word) => word.match(/^\p{L}/u) ?? []);
  return letters.slice(0, /\p{Lu}/u.test(nickname) ? 2 : 1).join("").toUpperCase();
}

export function paintAvatar(element, nickname) {
  const hue = [...nickname].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0);
  element.style.setProperty("--hue", hue);
  element.dataset.initials = initialsOf(nickname);
}

function row({ nickname, points }, rank) {
  const item = fromTemplate("leader");
  const isYou = nickname === you.nickname;
  item.classList.toggle("yours", isYou);
  item.querySelector(".rank").textContent = rank ?? "–";
  item.querySelector(".name").textContent = isYou ? gettext("%(name)s (you)", { name: nickname }) : nickname;
  item.querySelector("b").textContent = formatNumber(points);
  paintAvatar(item.querySelector(".avatar"), nickname);
  return item;
}

function rows(most) {
  const leaders = board.leaders.slice(0, most);
  const rankOf = ({ points }) => leaders.findIndex((leader) => leader.points === points) + 1;
  const items = leaders.map((leader) => row(leader, rankOf(leader)));
  const isListed = leaders.some(({ nickname }) => nickname === you.nickname);
  return isListed ? items : [...items, row(you, board.rank)];
}

export function drawBoards(player = you) {
  you = player;
  for (const element of document.querySelectorAll(".board")) {
    element.hidden = !board || !you;
    if (element.hidden) continue;
    element.querySelector("ol").replaceChildren(...rows(element.closest("dialog") ? 10 : 5));
    element.querySelector(".nobody").hidden = board.leaders.length > 0 || you.points > 0;
    element.querySelector(".online").textContent = ngettext("%(count)s player online", "%(count)s players online", board.online);
  }
}

export function keepBoard(message) {
  board = message;
  drawBoards();
}
