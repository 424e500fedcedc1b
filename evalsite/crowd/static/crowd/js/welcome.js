import { fromTemplate, pressed, show } from "./shell.js";

function card(id, notice) {
  const screen = fromTemplate(id);
  show(screen, { notice });
  return pressed(screen);
}

/** Resolves once the worker has consented, seen the instructions and pressed Start. */
export async function welcome(notice) {
  while ((await card("consent", notice)) === "decline") await card("declined");
  await card("instructions");
}
