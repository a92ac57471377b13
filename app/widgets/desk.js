// An answer names the document that was on screen. It stays in the tab's storage, and is sent again
// and again, also after a reload, until the server says that it has dealt with that ticket.

const UNSENT = "docsieve-unsent";
const DRAFT = "docsieve-draft";
const RESEND_MS = 2000;
const POLL_MS = 700;
// Nobody reads this fast, so an answer this soon after a new document was meant for the last one.
const SETTLE_MS = { key: 200, click: 500 };
const WORDS = { relevant: "relevant", irrelevant: "not relevant", unsure: "unsure" };

// The buttons in use: one subject is answered yes or no, and several are ticked and saved.
function layOutButtons(desk, several) {
  const buttons = [...desk.querySelectorAll(".buttons button")];
  const [save, relevant, irrelevant] = buttons;
  save.hidden = !several;
  relevant.hidden = several;
  irrelevant.firstChild.textContent = several ? "None applies " : "Not relevant ";
  return buttons.filter((button) => !button.hidden);
}

function tick(name, place, pressed) {
  const button = Object.assign(document.createElement("button"), { value: name, textContent: name });
  if (place < 9) button.append(Object.assign(document.createElement("kbd"), { textContent: place + 1 }));
  button.setAttribute("aria-pressed", pressed);
  return button;
}

// A passage that is out of sight comes to the upper part of the sheet, below what leads up to it.
function scrollToPassage(sheet, deciding) {
  const passage = [...sheet.querySelectorAll(".passage")].find((one) => one.textContent.includes(deciding));
  if (!passage) return;
  const [place, visible] = [passage, sheet].map((one) => one.getBoundingClientRect());
  if (place.bottom > visible.bottom) sheet.scrollTop += place.top - visible.top - visible.height / 4;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const [desk, note, sheet, bar, problem] = [".desk", "input", ".sheet", "progress", ".problem"].map(
    (part) => parentElement.querySelector(part),
  );
  const ticks = desk.querySelector(".ticks");
  const [, , , coder] = data.desk;
  const nameField = () => document.querySelector(".st-key-coder input");
  const several = data.subjects.length > 1;
  const buttons = layOutButtons(desk, several);
  const ticked = () => [...ticks.querySelectorAll("[aria-pressed=true]")].map((one) => one.value);
  const unsent = () => JSON.parse(sessionStorage.getItem(UNSENT));
  const keepDraft = () =>
    sessionStorage.setItem(DRAFT, JSON.stringify({ showing, note: note.value, label: ticked().join(", ") }));
  const send = () => setTriggerValue("sent", unsent() ?? { refresh: Date.now() });

  if (unsent()?.ticket === data.received) sessionStorage.removeItem(UNSENT);
  const showing = JSON.stringify([data.desk, data.subjects, data.doc_id ?? data.parts, data.turn]);
  if (desk.showing !== showing) {
    Object.assign(desk, { showing, since: performance.now() });
    Object.assign(desk.dataset, { document: data.doc_id ?? "", turn: data.turn, coder });
    writeParts(sheet.querySelector(".text"), data.parts);
    sheet.scrollTop = 0;
    requestAnimationFrame(() => scrollToPassage(sheet, data.deciding));
    const draft = JSON.parse(sessionStorage.getItem(DRAFT));
    const undone = desk.undone?.doc_id === data.doc_id ? desk.undone : null;
    const begun = undone ?? (draft?.showing === showing ? draft : null);
    note.value = begun?.note ?? "";
    const before = begun?.label.split(", ") ?? [];
    const offered = several ? data.subjects : [];
    ticks.replaceChildren(...offered.map((name, place) => tick(name, place, before.includes(name))));
    ticks.hidden = !several;
  }
  bar.hidden = !data.working;
  if (data.share === null) bar.removeAttribute("value");
  else bar.value = data.share;
  problem.hidden = !data.problem;
  problem.textContent = data.problem;
  desk.querySelector(".id").textContent = data.about;

  function showState(late = false) {
    const last = data.previous;
    const which = last?.label ? `: document ${last.doc_id}, ${WORDS[last.label] ?? last.label}` : "";
    const saved = last ? `Saved${which}` : "";
    const saving = late ? "Not saved yet. Is docsieve still running?" : "Saving…";
    desk.querySelector(".status").textContent = unsent() ? saving : saved;
    for (const button of buttons) {
      button.disabled = !(button.dataset.answer === "undo" ? last : data.doc_id !== null);
    }
    for (const one of ticks.children) one.disabled = data.doc_id === null;
    // Save needs a tick and None needs there to be none, so that one stray key records no answer.
    if (several) buttons[ticked().length ? 1 : 0].disabled = true;
  }

  function answer(button, how) {
    if (button.disabled || unsent() || performance.now() - desk.since < SETTLE_MS[how]) return;
    if (nameField() && nameField().value.trim() !== coder) return; // that name's desk is on its way
    sessionStorage.removeItem(DRAFT);
    const { answer } = button.dataset;
    const doc_id = answer === "undo" ? data.previous.doc_id : data.doc_id;
    desk.undone = answer === "undo" ? data.previous : null;
    const ticket = crypto.randomUUID();
    const message = { ticket, desk: data.desk, doc_id, answer, note: note.value };
    Object.assign(message, { subjects: data.subjects, ticked: ticked() });
    sessionStorage.setItem(UNSENT, JSON.stringify(message));
    sheet.focus({ preventScroll: true }); // so that Space scrolls, and does not answer again
    send();
    watch();
  }

  function toggle(one) {
    if (!one || one.disabled || unsent()) return;
    one.setAttribute("aria-pressed", one.getAttribute("aria-pressed") !== "true");
    keepDraft();
    sheet.focus({ preventScroll: true });
    showState();
  }

  function onKey(event) {
    const target = event.composedPath()[0];
    const ours = target === note || target.closest?.(".st-key-coder");
    if (ours && ["Enter", "Escape"].includes(event.key)) sheet.focus();
    const typing = target.matches?.("input, textarea, select, [contenteditable]");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const field = { "/": note, m: nameField() }[event.key];
    if (field) {
      event.preventDefault();
      field.focus();
    }
    const key = event.key.toLowerCase();
    // Enter on another control belongs to that control.
    if (key === "enter" && target.closest?.("button, a")) return;
    if (several && /^[1-9]$/.test(key)) return toggle(ticks.children[key - 1]);
    const button = buttons.find((one) => one.dataset.keys.split(" ").includes(key));
    if (button) answer(button, "key");
  }

  function watch() {
    clearInterval(desk.timer);
    showState();
    if (unsent()) desk.timer = setInterval(() => (send(), showState(true)), RESEND_MS);
    else if (data.working || data.expecting) desk.timer = setInterval(send, POLL_MS);
  }

  desk.listening?.abort();
  desk.listening = new AbortController();
  const { signal } = desk.listening;
  document.addEventListener("keydown", onKey, { signal });
  // Another tab may have labelled meanwhile.
  document.addEventListener("visibilitychange", () => document.hidden || send(), { signal });
  for (const button of buttons) {
    button.onclick = (event) => answer(button, event.detail > 1 ? "click" : "key");
  }
  note.oninput = keepDraft;
  for (const one of ticks.children) one.onclick = () => toggle(one);
  watch();
  return () => {
    desk.listening.abort();
    clearInterval(desk.timer);
  };
}
