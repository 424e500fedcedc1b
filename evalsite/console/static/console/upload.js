// Sends a form's files with a progress bar. After a mistake they stay chosen, which a plain form cannot do.

const MOST_FILES = 100;

const form = document.querySelector("form.upload");
const bar = form.querySelector("progress");
const status = form.querySelector("[data-upload-status]");
const button = form.querySelector("button");

const megabytes = (bytes) => `${Math.ceil(bytes / 2 ** 20).toLocaleString("en")} MB`;
const holdPage = (event) => event.preventDefault();

function setSending(sending) {
  button.disabled = sending;
  bar.hidden = !sending;
  status.textContent = "";
  if (sending) addEventListener("beforeunload", holdPage);
  else removeEventListener("beforeunload", holdPage);
}

function complain(text) {
  const notice = Object.assign(document.createElement("p"), { className: "errorlist nonfield", textContent: text });
  notice.setAttribute("role", "alert");
  button.parentElement.before(notice);
}

function showErrors(page) {
  for (const general of page.querySelectorAll(".errorlist.nonfield")) complain(general.textContent);
  for (const fresh of page.querySelectorAll("[aria-invalid=true]")) {
    const input = document.getElementById(fresh.id);
    for (const name of ["aria-invalid", "aria-describedby"]) input.setAttribute(name, fresh.getAttribute(name));
    input.after(fresh.closest(".field").querySelector(".errorlist"));
    input.closest("details")?.setAttribute("open", "");
  }
  form.querySelector("[aria-invalid=true]")?.focus();
}

function finish(request) {
  setSending(false);
  if (request.status !== 200) complain("The upload did not get through. Check that you are signed in, and try again.");
  else if (new URL(request.responseURL).pathname === location.pathname) showErrors(request.response);
  else location.assign(request.responseURL);
}

function send() {
  const request = new XMLHttpRequest();
  request.open("POST", location.href);
  request.responseType = "document";
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    bar.value = loaded / total;
    // In steps, since a screen reader says every change.
    const text = `${5 * Math.floor(20 * bar.value)}% of ${megabytes(total)}. Keep this page open.`;
    if (status.textContent !== text) status.textContent = text;
  });
  request.addEventListener("loadend", () => finish(request));
  request.send(new FormData(form));
  setSending(true);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  for (const old of form.querySelectorAll(".errorlist")) old.remove();
  for (const input of form.querySelectorAll("[aria-invalid]")) input.removeAttribute("aria-invalid");
  const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const room = Number(form.dataset.room);
  if (files.length > MOST_FILES) complain(`Zip these files first: at most ${MOST_FILES} can be sent one by one.`);
  else if (size > room) complain(`These files take ${megabytes(size)}, and the server has room for ${megabytes(room)}.`);
  else send();
});
