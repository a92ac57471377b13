// The desk: one document, with its buttons and keys. It needs desk.html, its styles and
// highlights.js, and knows nothing of where documents come from or where answers go.

const DRAFT = "docsieve-draft";
// Nobody reads this fast, so an answer this soon after a new document was meant for the last one.
const SETTLE_MS = { key: 200, click: 500 };

function keyedButton(words, key, properties = {}) {
  const button = Object.assign(document.createElement("button"), { textContent: words, ...properties });
  if (key) button.append(Object.assign(document.createElement("kbd"), { textContent: key.toUpperCase() }));
  button.dataset.keys = key ?? "";
  return button;
}

// A passage that is out of sight comes to the upper part of the sheet, below what leads up to it.
function scrollToPassage(sheet, deciding) {
  const passage = [...sheet.querySelectorAll(".passage")].find((one) => one.textContent.includes(deciding));
  if (!passage) return;
  const [place, visible] = [passage, sheet].map((one) => one.getBoundingClientRect());
  if (place.bottom > visible.bottom) sheet.scrollTop += place.top - visible.top - visible.height / 4;
}

// A menu keeps the focus once it has closed, and a box or a slider takes no letters.
function takesLetters(target) {
  if (target.matches?.("[role=combobox]")) return target.getAttribute("aria-expanded") === "true";
  if (target.matches?.("[type=checkbox], [type=radio], [type=range]")) return false;
  return target.matches?.("input, textarea, select, [contenteditable]") ?? false;
}

/**
 * Show a document in the element `desk`. Call it again whenever `data` changes.
 *
 * data: `place`, which tells this desk and turn from others; `doc_id`, or null; the `parts` of its
 *   text, the `deciding` passage and a line `about` it; all `subjects`, and those `open` for a
 *   label; `questions`, each with its `subject`, `name`, `description` and `choices` as pairs of
 *   answer and key; the `previous` answer's `doc_id`, `label` and `note`; and any `problem`.
 * host: `storage` for an answer that is begun; `save({doc_id, labels, answers, note})`;
 *   `undo(doc_id)`; `waiting()`, which gives words while the last answer is not saved; and perhaps
 *   `isReady()`, and `onKey(event, isTyping)`, which says whether it took that key.
 *
 * Returns `redraw`, for when `waiting()` has changed. `desk.listening.abort()` frees the keys.
 */
function drawDesk(desk, data, host) {
  const part = (selector) => desk.querySelector(selector);
  const [note, sheet, ticks, asking] = ["input", ".sheet", ".ticks", ".question"].map(part);
  const [save, relevant, irrelevant, unsure, undo] = part(".buttons").children;
  const several = data.subjects.length > 1;
  const blank = () => ({ note: "", ticked: [], labels: data.open.length ? null : {}, answers: {} });

  const showing = JSON.stringify([data.place, data.open, data.questions, data.doc_id ?? data.parts]);
  if (desk.showing !== showing) {
    const draft = JSON.parse(host.storage.getItem(DRAFT));
    const undone = desk.undone?.doc_id === data.doc_id && desk.undone;
    const begun = draft?.showing === showing ? draft.begun : blank();
    Object.assign(desk, { showing, since: performance.now(), lastKey: null, begun });
    if (undone && data.open.length) {
      const words = undone.label.split(", ");
      Object.assign(begun, { note: undone.note, ticked: data.open.filter((name) => several && words.includes(name)) });
    }
    desk.dataset.document = data.doc_id ?? "";
    note.value = begun.note;
    writeParts(part(".text"), data.parts);
    sheet.scrollTop = 0;
    requestAnimationFrame(() => scrollToPassage(sheet, data.deciding));
    // A subject keeps its number whichever are open.
    const offered = several ? data.subjects : [];
    ticks.replaceChildren(...offered.map((name, place) => keyedButton(name, place < 9 ? `${place + 1}` : null, { value: name })));
    asking.asked = null;
  }
  const { begun } = desk;
  const keepDraft = () => host.storage.setItem(DRAFT, JSON.stringify({ showing, begun }));
  // Those of a subject that was called relevant, or that needs no label.
  const due = () => (begun.labels ? data.questions.filter((one) => (begun.labels[one.subject] ?? "relevant") === "relevant") : []);
  const current = () => due().find((one) => !Object.hasOwn(begun.answers, one.name));

  function drawQuestion(question) {
    asking.hidden = !question;
    desk.dataset.question = question?.name ?? "";
    if (!question || asking.asked === question.name) return;
    asking.asked = question.name;
    const count = due().length > 1 ? ` (${due().indexOf(question) + 1} of ${due().length})` : "";
    part(".question .name").textContent = `${several ? `${question.subject}: ` : ""}${question.name}${count}`;
    part(".question .wording").textContent = question.description;
    const choices = question.choices.map(([answer, key]) => keyedButton(answer, key, { value: answer }));
    part(".choices").replaceChildren(...choices, keyedButton("Back", "b", { className: "undo" }));
  }

  function redraw() {
    const [question, last, empty] = [current(), data.previous, data.doc_id === null];
    drawQuestion(question);
    part(".buttons").hidden = Boolean(question);
    ticks.hidden = !several || Boolean(question);
    note.hidden = !empty && !data.open.length;
    [save.hidden, relevant.hidden] = [!several, several];
    const anyTicked = begun.ticked.length > 0;
    irrelevant.firstChild.textContent = several ? "None applies " : "Not relevant ";
    unsure.firstChild.textContent = anyTicked ? "Rest unsure " : "Unsure ";
    // Save needs a tick and None needs there to be none, so that one stray key records no answer.
    save.disabled = empty || !anyTicked;
    irrelevant.disabled = empty || anyTicked;
    relevant.disabled = unsure.disabled = empty;
    undo.disabled = !last;
    for (const one of ticks.children) {
      one.disabled = empty || !data.open.includes(one.value);
      one.title = one.disabled && !empty ? "Answered before" : "";
      one.setAttribute("aria-pressed", begun.ticked.includes(one.value));
    }
    const which = last?.label ? `: document ${last.doc_id}, ${last.label}` : "";
    part(".status").textContent = host.waiting() || (last ? `Saved${which}` : "");
    part(".id").textContent = data.about;
    part(".problem").hidden = !data.problem;
    part(".problem").textContent = data.problem;
  }

  // The answer is saved once no question is left.
  function goOn() {
    if (current()) return keepDraft();
    host.storage.removeItem(DRAFT);
    desk.undone = null;
    host.save({ doc_id: data.doc_id, labels: begun.labels, answers: begun.answers, note: note.value });
    Object.assign(begun, blank(), { ticked: begun.ticked, note: note.value }); // in case it is refused
  }

  function goBack() {
    const given = due().filter((one) => Object.hasOwn(begun.answers, one.name));
    if (given.length) delete begun.answers[given.at(-1).name];
    else if (begun.labels && data.open.length) begun.labels = null;
    else if (data.previous) {
      desk.undone = data.previous;
      host.undo(data.previous.doc_id);
    }
    keepDraft();
  }

  function press(button, key, how) {
    if (button.disabled || host.waiting() || host.isReady?.() === false) return;
    const isTick = ticks.contains(button);
    // A question may follow its label at once, unless the same key or click has come twice.
    const mayBeStray = desk.lastKey === null || desk.lastKey === key;
    if (!isTick && mayBeStray && performance.now() - desk.since < SETTLE_MS[how]) return;
    if (isTick) {
      const others = begun.ticked.filter((name) => name !== button.value);
      begun.ticked = others.length < begun.ticked.length ? others : [...others, button.value];
      keepDraft();
    } else if (button.matches(".undo")) goBack();
    else if (asking.contains(button)) {
      begun.answers[current().name] = button.value;
      goOn();
    } else {
      const rest = button.dataset.answer;
      begun.labels = Object.fromEntries(data.open.map((name) => [name, begun.ticked.includes(name) ? "relevant" : rest]));
      goOn();
    }
    if (!isTick) Object.assign(desk, { since: performance.now(), lastKey: key });
    sheet.focus({ preventScroll: true }); // so that Space scrolls, and does not answer again
    redraw();
  }

  function onKey(event) {
    const target = event.composedPath()[0];
    if (target === note && ["Enter", "Escape"].includes(event.key)) return sheet.focus();
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (host.onKey?.(event, takesLetters(target)) || takesLetters(target)) return;
    const key = event.key.toLowerCase();
    // Enter on another control belongs to that control.
    if (key === "enter" && target.closest?.("button, a, [role=combobox]")) return;
    const shown = [...desk.querySelectorAll("button")].filter((one) => !one.closest("[hidden]"));
    const byDigit = several && /^\d$/.test(key) && asking.hidden ? [...ticks.children] : shown;
    const button = byDigit.find((one) => one.dataset.keys.split(" ").includes(key));
    if (!button && key !== "/") return;
    event.preventDefault();
    event.stopPropagation();
    if (button) press(button, key, "key");
    else note.focus();
  }

  desk.listening?.abort();
  desk.listening = new AbortController();
  document.addEventListener("keydown", onKey, { signal: desk.listening.signal, capture: true });
  desk.onclick = (event) => {
    const button = event.target.closest("button");
    if (button) press(button, "click", event.detail > 1 ? "click" : "key");
  };
  note.oninput = () => {
    begun.note = note.value;
    keepDraft();
  };
  redraw();
  return redraw;
}
