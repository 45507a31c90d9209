// The function before and after its allocation. Each listing is made when its tab is first opened.

// showListing returns the element of each line of the input or the output.
function showListing(f, which) {
  const values = new Map(which === "input" ? Object.entries(f.values) : []);
  const lines = f[which].map(text => {
    const div = add(byId(which), "div");
    for (const part of text.split(/(%[-\w.$]+|%"[^"]*")/)) {
      if (values.has(part)) add(div, "span", part).dataset.life = values.get(part);
      else div.append(part);
    }
    return div;
  });
  f.rows.forEach((row, index) => {
    const line = lines[row[which]];
    if (!line || (which === "input" && row.kind !== "own" && row.kind !== "call")) return;
    line.className = row.kind;
    line.dataset.row = index;
  });
  return lines;
}
