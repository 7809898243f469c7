// The table of headers by config, worst first.

const HEADERS_PER_PAGE = 60;

function verdictCell(verdict) {
  if (!verdict) return element("td", { class: "muted" }, "absent");
  const attributes = verdict.reason ? { title: verdict.reason } : {};
  return element("td", attributes, swatch(verdict.status), verdict.status);
}

function headerRow({ header, findingCount }, filters, setFilters) {
  const choose = () => setFilters({ header: header.path });
  return element(
    "tr",
    header.path === filters.header ? { "aria-current": "true" } : {},
    element("th", { scope: "row" }, button({ class: "plain" }, choose, pathLabel(header.path))),
    header.verdicts.map(verdictCell),
    element("td", { class: "number" }, findingCount && figure(findingCount)),
  );
}

function drawMatrix({ entries }, filters, setFilters) {
  const rows = entries.filter((entry) => entry.passes);
  rows.sort((a, b) => statusRank(a.status) - statusRank(b.status) || b.findingCount - a.findingCount);
  const shown = rows.length === headers.length ? "" : `${figure(rows.length)} of `;
  byId("matrix-count").textContent = shown + figure(headers.length);
  const names = ["header", ...report.columns.map((column) => column.name), "findings"];
  const { tHead, tBodies } = byId("matrix");
  tHead.replaceChildren(element("tr", {}, names.map((name) => element("th", { scope: "col" }, name))));
  showPaged(tBodies[0], byId("more-headers"), rows, HEADERS_PER_PAGE, (row) =>
    headerRow(row, filters, setFilters),
  );
}
