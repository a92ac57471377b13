// A packet's host for the desk. Answers stay in the browser's storage, under the packet's token,
// until the coder saves them as a file.

const packet = JSON.parse(document.getElementById("content").textContent);
const byId = (id) => document.getElementById(id);
const desk = document.querySelector(".desk");
const numbers = new Map(packet.subjects);
const isPractice = packet.task === "practice";
const WORDS = { relevant: "relevant", irrelevant: "not relevant", unsure: "unsure" };

// A browser may forbid storage, or have none left. The answers then last as long as the tab.
const unstored = new Map();
const storage = {
  getItem(key) {
    if (unstored.has(key)) return unstored.get(key);
    try {
      return localStorage.getItem(`${packet.token} ${key}`);
    } catch {
      return null;
    }
  },
  setItem(key, value) {
    try {
      localStorage.setItem(`${packet.token} ${key}`, value);
      unstored.delete(key);
    } catch {
      unstored.set(key, value);
      warn("This browser does not keep your progress. Save your answers before you close the tab.");
    }
  },
  removeItem: (key) => storage.setItem(key, "null"),
};

// `answers` are in the packet's order. `clock` only goes forward, so that a later answer is known
// for later even if the computer's time is set back.
const stored = () => JSON.parse(storage.getItem("progress")) ?? { answers: [], clock: 0, saved: 0, feedback: false };

function change(how) {
  const progress = stored();
  how(progress);
  storage.setItem("progress", JSON.stringify(progress));
  queueMicrotask(show); // after the desk has finished with the key
}

function warn(words) {
  Object.assign(byId("warning"), { textContent: words, hidden: !words });
}

// The time for which the document has been in view.
const timer = {
  spent: 0,
  since: performance.now(),
  seconds: () => Math.round((timer.spent + performance.now() - timer.since) / 100) / 10,
};
document.addEventListener("visibilitychange", () => {
  if (document.hidden) timer.spent += performance.now() - timer.since;
  timer.since = performance.now();
});

function inWords(labels, answers) {
  const given = packet.subjects.filter(([, number]) => number in labels);
  const applying = given.filter(([, number]) => labels[number] === "relevant").map(([name]) => name);
  const rest = Object.values(labels).includes("unsure") ? ["unsure"] : applying.length || !given.length ? [] : ["none"];
  const words = numbers.size > 1 ? [...applying, ...rest] : Object.values(labels).map((label) => WORDS[label]);
  return [...words, ...Object.values(answers)].join(", ");
}

function showFeedback(gold, given) {
  const labels = Object.fromEntries(gold.map((one) => [numbers.get(one.subject), one.label]));
  const answers = Object.assign({}, ...gold.map((one) => one.answers));
  const matches = (known, own) => Object.entries(known).every(([key, value]) => own[key] === value);
  const isRight = matches(labels, given.labels) && matches(answers, given.answers);
  byId("feedback").className = isRight ? "right" : "";
  byId("verdict").textContent = isRight ? "Right." : `You said: ${inWords(given.labels, given.answers)}.`;
  byId("known").textContent = `The answer is: ${inWords(labels, answers)}.`;
  byId("reason").textContent = [...new Set(gold.map((one) => one.reason))].filter(Boolean).join("\n");
}

function show() {
  const { answers, clock, saved, feedback } = stored();
  const [total, last] = [packet.documents.length, answers.at(-1)];
  const place = answers.length - (feedback ? 1 : 0);
  const shown = packet.documents[place];
  if (desk.dataset.document !== `${place + 1}`) Object.assign(timer, { spent: 0, since: performance.now() });
  byId("count").textContent = `${answers.length} of ${total} answered`;
  Object.assign(byId("progress"), { max: total, value: answers.length });
  byId("save").disabled = !last;
  byId("save").classList.toggle("due", !shown && saved < clock);
  byId("feedback").hidden = !feedback;
  if (feedback) showFeedback(shown.gold, last);
  const atEnd = saved < clock
    ? "That was the last one. Press “Save my answers”, and send back the file that it makes."
    : `Your answers are in ${fileName()}, among your downloads. Please send that file back.`;
  // In practice the answer has been shown, so there is no going back.
  const previous = last && !isPractice ? { doc_id: `${answers.length}`, label: inWords(last.labels, last.answers), note: last.note } : null;
  const data = {
    place: [place, feedback],
    doc_id: shown ? `${place + 1}` : null,
    parts: [[shown ? shown.text : atEnd]],
    deciding: null,
    about: shown ? `Document ${place + 1}` : "",
    subjects: [...numbers.keys()],
    open: shown?.open ?? [],
    questions: shown?.questions ?? [],
    previous,
    problem: "",
  };
  drawDesk(desk, data, {
    storage,
    waiting: () => "",
    isReady: () => !feedback,
    save: (answer) => change((progress) => add(progress, place, answer)),
    undo: () => change((progress) => progress.answers.splice(place - 1)),
    onKey(event, isTyping) {
      if (!feedback || isTyping || event.key !== "Enter" || event.target.closest?.("button")) return false;
      byId("next").click();
      return true;
    },
  });
}

function add(progress, place, { labels, answers, note }) {
  if (progress.answers.length !== place) return; // another tab has answered it
  progress.clock = Math.max(Date.now(), progress.clock + 1);
  progress.feedback = isPractice;
  progress.answers.push({
    place,
    labels: Object.fromEntries(Object.entries(labels).map(([name, label]) => [numbers.get(name), label])),
    answers: { ...answers },
    note: note.trim(),
    answered: progress.clock,
    seconds: timer.seconds(),
  });
}

function fileName() {
  return `${packet.coder.replace(/[^\p{L}\p{N}]+/gu, "-")}-${packet.task}-${packet.number}-answers.json`;
}

function saveFile() {
  const content = JSON.stringify({ docsieve_packet: packet.token, answers: stored().answers });
  const href = URL.createObjectURL(new Blob([content], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: fileName() }).click();
  change((progress) => (progress.saved = progress.clock));
  desk.querySelector(".sheet").focus();
}

async function loadFile({ target }) {
  const saved = await target.files[0].text().then(JSON.parse).catch(() => null);
  const latest = Math.max(0, ...(saved?.answers?.map?.((one) => one.answered) ?? []));
  if (saved?.docsieve_packet !== packet.token) warn("That file was not saved by this packet.");
  else if (saved.answers.length < stored().answers.length) warn("This browser already has more answers than that file.");
  else {
    warn("");
    change((progress) => {
      const newer = saved.answers.map((one, place) => (progress.answers[place]?.answered > one.answered ? progress.answers[place] : one));
      Object.assign(progress, { answers: newer, clock: Math.max(progress.clock, latest), feedback: false });
    });
  }
  target.value = "";
  desk.querySelector(".sheet").focus();
}

document.title = document.querySelector("h1").textContent = `${packet.coder}: ${packet.task} packet ${packet.number}`;
byId("codebook").replaceChildren(
  ...packet.codebook.map((textContent) => Object.assign(document.createElement("p"), { textContent, dir: "auto" })),
);
byId("save").onclick = saveFile;
byId("load").onchange = loadFile;
byId("next").onclick = () => {
  change((progress) => (progress.feedback = false));
  desk.querySelector(".sheet").focus();
};
addEventListener("storage", show);
addEventListener("beforeunload", (event) => {
  if (unstored.has("progress") && stored().saved < stored().clock) event.preventDefault();
});
storage.setItem("opened", "true"); // so that a browser without storage says so at once
show();
