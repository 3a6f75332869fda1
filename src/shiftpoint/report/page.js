// Sorts and searches the overview. Only the rows in view are in the document, which keeps it quick.
const table = document.querySelector("#overview table");
if (table) {
  const [search, count, more] = ["search", "count", "more"].map((id) => document.getElementById(id));
  const body = table.tBodies[0];
  const atOnce = Number(table.dataset.atOnce);
  const rows = Array.from(body.rows, (element) => ({ element }));
  const collator = new Intl.Collator(undefined, { numeric: true });
  let shown = atOnce;

  const words = (row) =>
    (row.words ??= [...row.element.cells].filter((cell) => !cell.dataset.key)
      .map((cell) => cell.textContent).join("\n").toLowerCase());

  const show = () => {
    const wanted = search.value.trim().toLowerCase();
    const matches = wanted ? rows.filter((row) => words(row).includes(wanted)) : rows;
    const visible = matches.slice(0, shown).map((row) => row.element);
    for (const element of visible) element.hidden = false;
    body.replaceChildren(...visible);
    more.hidden = matches.length <= shown;
    count.textContent = `${visible.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} series`;
  };

  for (const button of table.tHead.querySelectorAll("button")) {
    const header = button.parentElement;
    button.addEventListener("click", () => {
      const before = header.ariaSort;
      const descending = before ? before === "ascending" : "descending" in button.dataset;
      for (const other of header.parentElement.cells) other.ariaSort = null;
      header.ariaSort = descending ? "descending" : "ascending";
      for (const row of rows) {
        const cell = row.element.cells[header.cellIndex];
        row.key = cell.dataset.key ? Number(cell.dataset.key) : cell.textContent;
      }
      const order = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
      rows.sort((a, b) => (descending ? -1 : 1) * order(a.key, b.key));
      show();
    });
  }
  search.addEventListener("input", show);
  more.addEventListener("click", () => {
    shown *= 2;
    show();
  });
  search.hidden = false;
  show();
}
