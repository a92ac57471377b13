function article(template, { short, whole }) {
  const made = template.content.firstElementChild.cloneNode(true);
  const [text, more] = [".text", ".more"].map((part) => made.querySelector(part));
  write(text, short);
  more.hidden = short.join("") === whole.join("");
  text.classList.toggle("short", !more.hidden);
  more.onclick = () => {
    const isShort = text.classList.toggle("short");
    write(text, isShort ? short : whole);
    more.textContent = isShort ? "Read all" : "Show less";
  };
  return made;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const [section, template] = ["section", "template"].map((one) => parentElement.querySelector(one));
  // The same documents keep their elements, and with them the focus and what has been unfolded.
  const showing = JSON.stringify(data.map(({ doc_id, whole }) => [doc_id, whole]));
  if (section.showing !== showing) {
    section.showing = showing;
    section.replaceChildren(...data.map((document) => article(template, document)));
  }
  data.forEach(({ doc_id, about, why, label, locked, undo }, place) => {
    const shown = section.children[place];
    shown.dataset.document = doc_id;
    shown.querySelector(".about").textContent = about;
    shown.querySelector(".why").textContent = why;
    const back = shown.querySelector(".undo");
    back.hidden = !undo || locked;
    back.onclick = (event) => event.detail < 2 && setTriggerValue("labelled", { doc_id, undo });
    for (const button of shown.querySelectorAll("[value]")) {
      button.hidden = label === null;
      button.disabled = locked;
      button.setAttribute("aria-pressed", button.value === label);
      button.onclick = () => setTriggerValue("labelled", { doc_id, label: button.value });
    }
  });
}
