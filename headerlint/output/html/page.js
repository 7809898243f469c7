// The summary and the controls. The filters live in the address, so that a view can be shared.

const CONTROLS = ["search", "rule", "severity", "backend", "state", "status", "role"];
const SMALL_TREE = 40;
const MATCHES_SHOWN = 4;
const STATES = {
  known: "Known from the baseline",
  unchanged: "In both releases",
  fixed: "Fixed",
  ignored: "Ignored",
  stale: "Stale in the baseline",
};

let filters = { ...NO_FILTERS };
let view;
let isTyping = false;

history.scrollRestoration = "manual";

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  filters = Object.fromEntries(Object.keys(NO_FILTERS).map((name) => [name, given.get(name) ?? ""]));
  isTyping = false;
  draw(history.state ?? {});
  if (history.state) scrollTo(0, history.state.top);
  else showChosen();
}

/** Where the reader is, and how much of each list they have opened, for the Back button. */
const readingPlace = () => ({
  top: scrollY, headers: byId("matrix").tBodies[0].rows.length, findings: byId("findings").children.length,
});

/** Brings the start of the lists below the filters, if the reader has scrolled past it. */
function showResults() {
  const start = document.querySelector(".columns").getBoundingClientRect().top;
  const overlap = byId("filters").getBoundingClientRect().bottom - start;
  if (overlap > 1) scrollBy(0, -overlap);
}

/** In a narrow window the findings lie below the map. */
const showChosen = () => filters.header && byId("chosen").scrollIntoView({ block: innerWidth > 1050 ? "nearest" : "start" });

function setFilters(changes) {
  const focused = document.activeElement;
  // Each change is a step for the Back button, but a search is one step however many keys it took.
  const goesOnTyping = isTyping && filters.search && changes.search;
  isTyping = Boolean(changes.search);
  filters = { ...filters, ...changes };
  const address = `#${new URLSearchParams(Object.entries(filters).filter(([, value]) => value))}`;
  try {
    if (!goesOnTyping) history.replaceState(readingPlace(), "");
    history[goesOnTyping ? "replaceState" : "pushState"](null, "", address);
  } catch {
    // A sandboxed frame has no history, and the filters work without it.
  }
  draw();
  if (changes.header) return byId("chosen").focus();
  if (!focused.isConnected) byId("crumbs").lastChild.focus({ preventScroll: true });
  showResults();
}

function drawMatches() {
  const named = headersNamed(filters.search);
  const link = ({ path }) => button({ class: "link" }, () => setFilters({ header: path }), path);
  const rest = named.length - MATCHES_SHOWN;
  byId("matches").replaceChildren(
    ...named.slice(0, MATCHES_SHOWN).map(link), ...(rest > 0 ? [`and ${count(rest, "more header")}`] : []),
  );
}

function draw(opened = {}) {
  view = applyFilters(filters);
  drawMatches();
  for (const name of CONTROLS) byId(name).value = filters[name];
  byId("clear").disabled = !Object.values(filters).some(Boolean);
  [...byId("configs").children].forEach((card, column) =>
    card.setAttribute("aria-pressed", column === view.column),
  );
  drawFindings(view, filters, setFilters, opened.findings);
  drawMatrix(view, filters, setFilters, opened.headers);
  drawMap(view, filters, setFilters);
}

function configCard({ name, about }, column) {
  const counts = tally(headers.map((header) => statusOf(header, column)));
  const bar = counts.map(([status, number]) => {
    const part = element("span", { class: `swatch ${status}` });
    part.style.flexGrow = number;
    return part;
  });
  return button(
    { class: "config panel" },
    () => setFilters({ config: filters.config === name ? "" : name }),
    element("span", { class: "name" }, element("b", {}, name), element("small", {}, about)),
    element("span", { class: "bar", "aria-hidden": "true" }, bar),
    element("span", { class: "counts" }, describeTally(counts)),
  );
}

function drawSummary() {
  byId("notices").append(...report.notices.map(({ message, incomplete }) => element(
    "li",
    incomplete ? { class: "incomplete" } : {},
    element("b", {}, incomplete ? "Incomplete: " : "Notice: "),
    prose(message),
  )));
  byId("answer").append(...report.answer.map(([label, text]) =>
    element("li", {}, element("b", {}, `${label}: `), prose(text)),
  ));
  byId("glossary").lastChild.append(...report.statuses.flatMap((status) => [
    element("dt", {}, swatch(status), status), element("dd", {}, prose(report.meanings[status])),
  ]));
  byId("map").classList.toggle("small", headers.length <= SMALL_TREE);
  byId("configs").append(...report.columns.map(configCard));
  const [names, ...rows] = report.releases;
  if (!rows.length) return;
  const row = ([release, ...cells]) => element(
    "tr", {}, element("th", { scope: "row" }, release), cells.map((cell) => element("td", {}, cell)),
  );
  const head = element("tr", {}, names.map((name) => element("th", { scope: "col" }, name)));
  byId("releases").append(element(
    "table",
    { class: "panel", "aria-label": "Releases by configs" },
    element("thead", {}, head),
    element("tbody", {}, rows.map(row)),
  ));
}

function fillSelect(name, anyLabel, options) {
  const all = [["", anyLabel], ...options];
  byId(name).append(...all.map(([value, label]) => element("option", { value }, label)));
  byId(name).hidden = !options.length;
}

function setUpControls() {
  const occurring = (field) => [...new Set(report.findings.map((finding) => finding[field]))];
  const named = (values) => values.map((value) => [value, value]);
  const states = occurring("state").filter((state) => state in STATES);
  const statuses = report.statuses.filter((s) => report.verdicts.some((v) => v.status === s));
  const differs = report.columns.length > 1 ? [["differs", "differs between configs"]] : [];
  fillSelect("rule", "All rules", named(occurring("rule").sort()));
  fillSelect("severity", "All severities", named(occurring("severity")));
  fillSelect("backend", "All backends", named(occurring("backend").filter(Boolean).sort()));
  fillSelect("role", "All roles", named(report.hasRoles ? [...new Set(headers.map((h) => h.role))].sort() : []));
  fillSelect("state", "Open findings", states.map((state) => [state, STATES[state]]));
  fillSelect("status", "All headers", [...named(statuses), ...differs]);
  for (const name of CONTROLS) {
    byId(name).addEventListener("input", () => setFilters({ [name]: byId(name).value, header: "" }));
  }
  byId("search").addEventListener("keydown", (event) => {
    if (event.key === "Enter") byId("matches").querySelector("button")?.click();
  });
  byId("skip").addEventListener("click", () => byId("findings-title").focus());
  byId("clear").addEventListener("click", () => {
    setFilters(NO_FILTERS);
    byId("search").focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select")) return;
    event.preventDefault();
    byId("search").focus();
  });
}

/** Draws the same view again. That replaces the map's controls, so the focus is handed on. */
function redrawMap() {
  const controls = () => [...document.querySelectorAll("#crumbs > *, #tiles > *")];
  const nameOf = (node) => node.getAttribute("aria-label") ?? node.textContent;
  const focused = controls().find((node) => node === document.activeElement);
  drawMap(view, filters, setFilters);
  if (!focused) return;
  const successor = controls().find((node) => nameOf(node) === nameOf(focused));
  (successor ?? byId("crumbs").lastChild).focus({ preventScroll: true });
}

function setDark(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", dark);
  if (view) redrawMap();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setDark(prefersDark.matches));
byId("theme").addEventListener("click", () => setDark(document.documentElement.dataset.theme !== "dark"));
window.addEventListener("popstate", readAddress);
window.addEventListener("resize", redrawMap);

setDark(prefersDark.matches);
drawSummary();
setUpControls();
readAddress();
