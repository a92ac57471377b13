// Texts only ever become text nodes, so that no markup in them is acted on.
function write(element, pieces) {
  element.replaceChildren(
    ...pieces.map((piece, place) => {
      if (place % 2 === 0) return piece;
      const mark = document.createElement("mark");
      mark.textContent = piece;
      return mark;
    }),
  );
}

// Each part is a list of pieces, and every second part is a passage.
function writeParts(element, parts) {
  element.replaceChildren(
    ...parts.map((pieces, place) => {
      const part = document.createElement("span");
      part.classList.toggle("passage", place % 2 === 1);
      write(part, pieces);
      return part;
    }),
  );
}
