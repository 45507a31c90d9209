// Helpers for elements. Text from the input is only ever set as textContent.

const byId = id => document.getElementById(id);

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  if (text) element.textContent = text;
  if (className) element.className = className;
  return element;
}

// addTable returns the body of a table with the given headings.
function addTable(parent, headings) {
  const table = add(parent, "table"), head = add(add(table, "thead"), "tr");
  for (const heading of headings) add(head, "th", heading);
  return add(table, "tbody");
}

// chunker returns a function that gives the parent for the next child of a long list. The children come in chunks,
// which the browser lays out only when they are in view.
function chunker(list, role) {
  const chunkSize = 100;
  let chunk, count = 0;
  return () => {
    if (count++ % chunkSize === 0) chunk = Object.assign(add(list, "div", "", count > 1 ? "chunk" : ""), { role });
    return chunk;
  };
}

const percent = share => Math.round(share * 100) + "%";

function setShares(element, figures) {
  element.style.setProperty("--share", percent(figures.share));
  element.style.setProperty("--overhead-share", percent(figures.overheadShare));
}

// mark gives a class to just these elements. It skips those that are undefined.
function mark(className, elements) {
  for (const element of document.querySelectorAll("." + className)) element.classList.remove(className);
  for (const element of elements) element?.classList.add(className);
}

// reveal scrolls an element to the middle of its pane, unless it is in view or its pane is hidden.
function reveal(element) {
  const pane = element?.closest(".pane");
  if (!pane?.clientHeight) return;
  const frame = pane.getBoundingClientRect(), box = element.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom) pane.scrollTop += box.top - frame.top - Math.max(frame.height - box.height, 0) / 2;
}
