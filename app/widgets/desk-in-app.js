// An answer names the document that was on screen. It stays in the tab's storage, and is sent again
// and again, also after a reload, until the server says that it has dealt with that ticket.

const UNSENT = "docsieve-unsent";
const RESEND_MS = 2000;
const POLL_MS = 700;
const YEAR_S = 365 * 24 * 60 * 60;

export default function ({ data, parentElement, setTriggerValue }) {
  const [desk, sheet, bar] = [".desk", ".sheet", "progress"].map((part) => parentElement.querySelector(part));
  const [, , , coder] = data.desk;
  const nameField = () => document.querySelector(".st-key-coder input");
  const unsent = () => JSON.parse(sessionStorage.getItem(UNSENT));
  const send = () => setTriggerValue("sent", unsent() ?? { refresh: Date.now() });
  // The desk stays on screen while the next page is drawn, and asking then would cut that short.
  const poll = () => document.querySelector("[data-test-script-state=notRunning]") && send();
  let late = false;

  function submit(message) {
    sessionStorage.setItem(UNSENT, JSON.stringify({ ticket: crypto.randomUUID(), desk: data.desk, ...message }));
    send();
    watch();
  }

  function watch() {
    clearInterval(desk.timer);
    if (unsent()) desk.timer = setInterval(() => (send(), (late = true), redraw()), RESEND_MS);
    else if (data.working || data.expecting) desk.timer = setInterval(poll, POLL_MS);
  }

  function waiting() {
    if (unsent()) return late ? "Not saved yet. Is docsieve still running?" : "Saving…";
    return "";
  }

  function onKey(event, isTyping) {
    const isInName = event.composedPath()[0] === nameField();
    if (isInName && ["Enter", "Escape"].includes(event.key)) setTimeout(() => sheet.focus());
    if (isTyping || event.key !== "m" || !nameField()) return false;
    event.preventDefault();
    nameField().focus();
    nameField().select();
    return true;
  }

  if (unsent()?.ticket === data.received) sessionStorage.removeItem(UNSENT);
  if (coder) document.cookie = `${data.cookie}=${encodeURIComponent(coder)}; max-age=${YEAR_S}; path=/; samesite=strict`;
  else if (desk.dataset.coder !== "") setTimeout(() => nameField()?.focus(), POLL_MS / 2);
  Object.assign(desk.dataset, { turn: data.turn, coder, polls: data.working || data.expecting });
  bar.hidden = !data.working;
  if (data.share === null) bar.removeAttribute("value");
  else bar.value = data.share;

  const redraw = drawDesk(desk, { ...data, place: [data.desk, data.turn] }, {
    storage: sessionStorage,
    waiting,
    isReady: () => !nameField() || nameField().value.trim() === coder, // or that name's desk is on its way
    save: submit,
    undo: (doc_id) => submit({ doc_id, undo: true }),
    onKey,
  });
  // Another tab may have labelled meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || send(), { signal: desk.listening.signal });
  watch();
  return () => {
    desk.listening.abort();
    clearInterval(desk.timer);
  };
}
