// The leaderboard, wherever the page shows one.

import { fromTemplate } from "../../crowd/js/shell.js";
import { count } from "./wording.js";

let board = null;
let you = null;

export function paintAvatar(element, nickname) {
  const hue = [...nickname].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 0);
  element.style.setProperty("--hue", hue);
  element.dataset.initials = nickname.match(/\p{Lu}/gu)?.slice(0, 2).join("") ?? nickname[0];
}

function row({ nickname, points }, rank) {
  const item = fromTemplate("leader");
  const isYou = nickname === you.nickname;
  item.classList.toggle("yours", isYou);
  item.querySelector(".rank").textContent = rank ?? "–";
  item.querySelector(".name").textContent = isYou ? `${nickname} (you)` : nickname;
  item.querySelector("b").textContent = points;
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
    element.querySelector(".online").textContent = `${count(board.online, "player")} online`;
  }
}

export function keepBoard(message) {
  board = message;
  drawBoards();
}
