// The sortable table of layers or groups.

/** Laying out thousands of rows takes seconds, so they come this many at a time. */
const ROWS_AT_A_TIME = 300;

/** A column sorts by `value`, and shows it with `format` or else with `fill`. */
function getColumns() {
  const number = (title, value, format = formatCount) => ({ title, value, format, kind: "number" });
  return [
    {
      title: "Name",
      value: (row) => row.name,
      fill: (cell, row) =>
        cell.attr("title", row.name).text(row === row.parent ? row.name : shorten(row.name)),
    },
    { ...number("Group", (row) => row.members[0].index), format: (_, row) => row.group, rises: true },
    number("Cycles", (row) => row.cycles),
    {
      title: "Bound by",
      value: (row) => getBound(row).label,
      fill: (cell, row) => appendSwatch(cell.attr("title", getBound(row).meaning), getBound(row)),
    },
    {
      title: "Critical path",
      kind: "path",
      value: (row) => row.pathCycles,
      fill: (cell, row, longest) => appendStack(cell, getCauses(row), longest),
    },
    { title: "Busiest", value: (row) => row.busiest, format: String },
    number("MAC use", (row) => row.mac_utilization, (share) => formatShare(share, 1)),
    number("DRAM", (row) => row.bytes, formatBytes),
    number("Descriptors", (row) => row.descriptors),
  ];
}

function createTable(choose) {
  const columns = getColumns();
  const filter = document.getElementById("filter");
  const collator = new Intl.Collator("en", { numeric: true });
  let rows = [];
  let chosen = null;
  let limit = ROWS_AT_A_TIME;
  let order = { column: columns.find(({ title }) => title === "Cycles"), rises: false };

  const headers = d3.select("thead tr").selectAll("th").data(columns).join("th");
  headers.attr("class", (column) => column.kind);
  headers.append("button").text((column) => column.title);
  headers.on("click", function () {
    const column = d3.select(this).datum();
    const rises = column === order.column ? !order.rises : (column.rises ?? !column.kind);
    order = { column, rises };
    draw();
  });
  filter.addEventListener("input", draw);
  d3.select("#more").on("click", () => {
    limit += ROWS_AT_A_TIME;
    draw();
  });

  function compare(first, second) {
    const [a, b] = (order.rises ? [first, second] : [second, first]).map(order.column.value);
    return typeof a === "string" ? collator.compare(a, b) : a - b;
  }

  function fillRow(element, row, longest) {
    const line = d3.select(element).attr("tabindex", 0);
    for (const { kind, value, format, fill } of columns) {
      const cell = line.append("td").attr("class", kind);
      if (fill) fill(cell, row, longest);
      else cell.text(format(value(row), row));
    }
    element.addEventListener("click", () => choose(row));
    element.addEventListener("keydown", ({ key }) => key === "Enter" && choose(row));
  }

  function draw() {
    const wanted = filter.value.toLowerCase();
    const isWanted = (layer) => layer.name.toLowerCase().includes(wanted);
    const matches = rows.filter((row) => row.members.some(isWanted)).sort(compare);
    const longest = d3.max(rows, (row) => row.pathCycles);
    const direction = order.rises ? "ascending" : "descending";
    headers.attr("aria-sort", (column) => (column === order.column ? direction : null));
    d3.select("tbody")
      .text("")
      .selectAll("tr")
      .data(matches.slice(0, limit))
      .join("tr")
      .each((row, index, elements) => fillRow(elements[index], row, longest));
    d3.select("#more")
      .property("hidden", matches.length <= limit)
      .text(`Show more (${formatCount(matches.length - limit)} left)`);
    mark();
  }

  const mark = () => d3.selectAll("tbody tr").classed("chosen", (row) => row === chosen);

  /** Scrolls the table, and not the page, until the chosen row shows. */
  function reveal() {
    const line = document.querySelector("tr.chosen");
    if (!line) return;
    const box = document.getElementById("rows");
    const highest = line.offsetTop - box.querySelector("thead").offsetHeight;
    const lowest = line.offsetTop + line.offsetHeight - box.clientHeight;
    box.scrollTop = Math.max(Math.min(box.scrollTop, highest), lowest);
  }

  return {
    setRows(newRows) {
      rows = newRows;
      draw();
    },
    setChosen(row) {
      chosen = row;
      mark();
      reveal();
    },
  };
}
