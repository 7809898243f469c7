// The table of headers by config, most harmful first.

const HEADERS_PER_PAGE = 60;

function verdictCell(verdict, column) {
  if (!verdict) return element("td", { class: "muted" }, report.columns[column].compiler ? "not tried" : "absent");
  const attributes = verdict.reason ? { title: verdict.reason } : {};
  return element("td", attributes, swatch(verdict.status), verdict.status);
}

function headerRow({ header, findingCount }, filters, setFilters) {
  const choose = () => setFilters({ header: header.path });
  return element(
    "tr",
    header.path === filters.header ? { "aria-current": "true" } : {},
    element("th", { scope: "row" }, button({ class: "plain" }, choose, pathLabel(header.path))),
    report.hasRoles && element("td", { class: "muted", title: header.roleReason ?? "" }, header.role),
    header.verdicts.map(verdictCell),
    element("td", { class: "number" }, findingCount && figure(findingCount)),
  );
}

function drawMatrix({ entries }, filters, setFilters, atLeast) {
  const rows = entries.filter((entry) => entry.passes);
  const asked = wordsOf(filters.search).join(" ");
  const order = ({ header, status }) => [
    header.searched === asked ? 0 : header.searched.endsWith(`/${asked}`) ? 1 : 2,
    statusRank(status),
    header.role === "entry-point" ? 0 : 1,
    -header.harm,
  ];
  const keys = new Map(rows.map((row) => [row, order(row)]));
  rows.sort((a, b) => keys.get(a).map((key, i) => key - keys.get(b)[i]).find(Boolean) ?? 0);
  const shown = rows.length === headers.length ? "" : `${figure(rows.length)} of `;
  byId("matrix-count").textContent = shown + figure(headers.length);
  const names = ["header", report.hasRoles && "role", ...report.columns.map(({ name }) => name), "findings"];
  const { tHead, tBodies } = byId("matrix");
  tHead.replaceChildren(element("tr", {}, names.filter(Boolean).map((name) => element("th", { scope: "col" }, name))));
  showPaged(tBodies[0], byId("more-headers"), rows, HEADERS_PER_PAGE, (row) =>
    headerRow(row, filters, setFilters), atLeast,
  );
}
