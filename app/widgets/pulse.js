// Redraws its fragment now and then, but only while the page is at rest. Streamlit's own timer may
// queue a run behind another fragment's, whose outdated elements then stay on the page.

const PULSE_MS = 1500;
const TICK_MS = 250;
const QUIET_MS = 700; // after a key or a click, whose own run may not have begun

// Streamlit sends values after a timer, which a busy browser runs later than a click. That click
// would go in the same message, be taken for this fragment's, and be lost.
function atOnce(send) {
  const later = window.setTimeout;
  window.setTimeout = (work, delay, ...rest) => (delay ? later(work, delay, ...rest) : queueMicrotask(work));
  try {
    send();
  } finally {
    window.setTimeout = later;
  }
}

export default function ({ parentElement, setTriggerValue }) {
  parentElement.stop?.();
  const listening = new AbortController();
  let due = performance.now() + PULSE_MS;
  const putOff = () => (due = Math.max(due, performance.now() + QUIET_MS));
  for (const name of ["keydown", "input", "pointerdown", "pointerup"]) {
    document.addEventListener(name, putOff, { capture: true, signal: listening.signal });
  }
  const timer = setInterval(() => {
    const atRest = document.querySelector("[data-test-script-state=notRunning]") && !document.hidden;
    if (!atRest || performance.now() < due) return;
    due = performance.now() + PULSE_MS;
    atOnce(() => setTriggerValue("beat", Date.now()));
  }, TICK_MS);
  parentElement.stop = () => {
    listening.abort();
    clearInterval(timer);
  };
  return () => parentElement.stop();
}
