// The list of findings, each with its source line and its include chain.

const FINDINGS_PER_PAGE = 25;
const NAMES_PER_PAGE = 200;
const NAMES_SHOWN_AT_ONCE = 4;

function sourceLine({ source: [before, marked, after], line }) {
  const code = element("code", {}, before, marked && element("mark", {}, marked), after);
  return element("pre", {}, element("span", { class: "line-number" }, String(line)), code);
}

function includeChain(finding) {
  const step = ([path, line], role, attributes = {}) => element(
    "li", attributes, pathLabel(line ? `${path}:${line}` : path), element("small", {}, role),
  );
  return element(
    "ol",
    { class: "chain", "aria-label": "Include chain" },
    finding.chain.map((place) => step(place, "includes")),
    step([finding.path, finding.line], "the cause", { class: "cause" }),
  );
}

/** The declarations of the old and the new release, side by side. */
function changeTable(changes) {
  const cell = (text, side) =>
    element("td", text ? { class: side } : { class: "muted" }, text ? element("code", {}, text) : "none");
  const row = ([before, after]) => element("tr", {}, cell(before, "before"), cell(after, "after"));
  const head = ["before", "after"].map((name) => element("th", { scope: "col" }, name));
  return element(
    "table",
    { class: "changes" },
    element("thead", {}, element("tr", {}, head)),
    element("tbody", {}, changes.map(row)),
  );
}

function nameList(heading, names, build) {
  const [list, more] = [element("ul", {}), element("button", { class: "more", type: "button" })];
  const node = element("details", { class: "names" }, element("summary", {}, heading), list, more);
  const fill = () => showPaged(list, more, names, NAMES_PER_PAGE, (n) => element("li", {}, build(n)));
  node.open = names.length <= NAMES_SHOWN_AT_ONCE;
  if (node.open) fill();
  else node.addEventListener("toggle", fill, { once: true });
  return node;
}

function findingBody(finding, setFilters) {
  const { affected, members } = finding;
  const headerLink = (path) =>
    button({ class: "link" }, () => setFilters({ header: path, folder: "", without: "", search: "" }), path);
  const details = finding.details.map(([label, text, source]) => element(
    "p",
    { class: label === "help" ? "help" : "detail" },
    element("b", {}, label === "help" ? "fix" : label),
    element("span", {}, prose(text), source && element("code", { class: "quoted" }, source)),
  ));
  return element(
    "div",
    { class: "body" },
    finding.source && sourceLine(finding),
    finding.changes.length && changeTable(finding.changes),
    finding.chain.length && includeChain(finding),
    details,
    members.length &&
      nameList(`Covers ${count(members.length, "name")}`, members, (n) => element("code", {}, n)),
    affected.some((path) => path !== finding.path) &&
      nameList(`Breaks ${count(affected.length, "header")}`, affected, headerLink),
  );
}

const isGone = ({ state }) => state === "fixed" || state === "stale";

function findingCard(finding, open, setFilters) {
  const tags = [
    finding.state !== "open" && (isGone(finding) ? `was: ${finding.severity}` : finding.state),
    finding.backend,
    finding.scope,
    finding.affected.length > 1 && `breaks ${figure(finding.affected.length)}`,
  ];
  const about = Object.hasOwn(report.rules, finding.rule) ? report.rules[finding.rule] : "";
  const summary = element(
    "summary",
    {},
    element(
      "span",
      { class: "tags" },
      element("span", { class: "severity" }, isGone(finding) ? "fixed" : finding.severity),
      element("b", { title: about }, finding.rule),
      tags.map((tag) => tag && element("span", { class: "tag" }, tag)),
    ),
    element("span", { class: "message" }, prose(finding.message)),
    pathLabel(finding.where),
  );
  const card = element("details", { class: `finding ${finding.severity} ${finding.state}` }, summary);
  card.append(findingBody(finding, setFilters));
  card.open = open;
  return card;
}

function drawChosenHeader(path, setFilters) {
  const { verdicts = [], role, roleReason } = headerByPath.get(path) ?? {};
  const lines = verdicts.map((verdict, column) => verdict && element(
    "p",
    {},
    swatch(verdict.status),
    `${verdict.status} under ${report.columns[column].name}`,
    [": ", ...prose(verdict.reason || report.meanings[verdict.status])],
  ));
  if (!headerByPath.has(path)) lines.push(element("p", {}, "This header is not in this report."));
  if (roleReason) lines.push(element("p", {}, element("b", {}, role), ": ", prose(roleReason)));
  const close = button({ class: "link" }, () => setFilters({ header: "" }), "Show all findings");
  byId("chosen").hidden = !path;
  byId("chosen").replaceChildren(element("h3", {}, pathLabel(path)), ...lines.filter(Boolean), close);
}

/** Says why the list is empty, with a way to the known findings that the filters would leave. */
function emptyList(all, hidden, filters, setFilters) {
  const known = filters.state ? [] : hidden.filter(({ state }) => state === "known" || state === "unchanged");
  if (known.length) {
    const show = button({ class: "link" }, () => setFilters({ state: known[0].state }), "Show");
    return element("p", { class: "empty" }, `${figure(known.length)} known, hidden. `, show);
  }
  const isNamed = !filters.header && headersNamed(filters.search).length;
  const text = isNamed ? "No finding concerns the headers that match." : "No finding passes the filters.";
  return element("p", { class: "empty" }, all ? text : "Nothing to report.");
}

function drawFindings({ findings, hidden }, filters, setFilters, atLeast) {
  const all = report.findings.filter(({ state }) => state === (filters.state || "open")).length;
  const whole = findings.length >= all ? "" : ` of ${figure(all)}`;
  byId("findings-count").textContent = figure(findings.length) + whole;
  drawChosenHeader(filters.header, setFilters);
  const openAtFirst = new Set(findings.slice(0, findings.length <= 5 ? 5 : 2));
  showPaged(byId("findings"), byId("more-findings"), findings, FINDINGS_PER_PAGE, (finding) =>
    findingCard(finding, openAtFirst.has(finding), setFilters), atLeast,
  );
  if (!findings.length) byId("findings").append(emptyList(all, hidden, filters, setFilters));
}
