// The report's data, and what the filters leave of it.

const report = JSON.parse(byId("data").textContent);
const NO_FILTERS = {
  search: "", config: "", rule: "", severity: "", backend: "", state: "", status: "", role: "",
  folder: "", without: "", header: "",
};

const headers = report.paths.slice(0, report.headerCount).map((path, index) => ({
  path,
  searched: path.toLowerCase(),
  role: report.roles[index]?.[0] ?? "public",
  roleReason: report.roles[index]?.[1],
  /** How much the open errors that stand in it break or cover. */
  harm: 0,
  /** By column; undefined where a release lacks the header. */
  verdicts: report.columns.map((column) => report.verdicts[column.cells[index]]),
}));
const headerByPath = new Map(headers.map((header) => [header.path, header]));

for (const finding of report.findings) {
  finding.affected = finding.affected.map((index) => report.paths[index]);
  finding.paths = [...new Set([finding.path, ...finding.affected])];
  finding.searched = [
    finding.rule, finding.subject, finding.backend, finding.message, finding.where,
    ...finding.members, ...finding.details.map(([, text]) => text),
  ].join("\n").toLowerCase();
  const header = headerByPath.get(finding.path);
  if (header && finding.state === "open") header.harm = Math.max(header.harm, finding.harm);
}

const statusRank = (status) => report.statuses.indexOf(status);

/** The header's status in one column, or its worst in all of them for column -1. */
function statusOf(header, column) {
  if (column >= 0) return header.verdicts[column]?.status;
  return report.statuses.find((status) => header.verdicts.some((v) => v?.status === status));
}

/** Pairs of a status and how often it occurs, worst first. */
function tally(statuses) {
  const counts = new Map(report.statuses.map((status) => [status, 0]));
  for (const status of statuses) if (status) counts.set(status, counts.get(status) + 1);
  return [...counts].filter(([, number]) => number);
}

const describeTally = (pairs) => pairs.map(([status, n]) => `${figure(n)} ${status}`).join(", ");

/** The words of a search. A path may be typed as in an include line. */
const wordsOf = (search) => search.toLowerCase().replace(/^\s*#\s*include/, "")
  .split(/\s+/).map((word) => word.replace(/^[<"](.*?)[>"]?$/, "$1")).filter(Boolean);

/** The headers whose own path has all the words, the closest match first. */
function headersNamed(search) {
  const words = wordsOf(search);
  const distance = ({ searched }) => (`/${searched}`.endsWith(`/${words[0]}`) ? 0 : 1000) + searched.length;
  const named = words.length ? headers.filter((h) => words.every((word) => h.searched.includes(word))) : [];
  return named.sort((a, b) => distance(a) - distance(b));
}

/**
 * The findings that pass the filters, and an entry for each header of the chosen folder.
 * A search finds a header by its path, or through a finding that concerns it.
 */
function applyFilters(filters) {
  const column = report.columns.findIndex(({ name }) => name === filters.config);
  const words = wordsOf(filters.search);
  const hasWords = (text) => words.every((word) => text.includes(word));
  // A tile may hold a folder less the subfolders that have tiles of their own.
  const leftOut = filters.without.split("/").filter(Boolean).map((name) => `${filters.folder}${name}/`);
  const inFolder = (path) => path.startsWith(filters.folder) && !leftOut.some((s) => path.startsWith(s));
  // A chosen header shows all that is known of it, such as the baseline's reason why it fails.
  const hasState = (state) => (filters.state ? state === filters.state : state === "open" || filters.header);

  const isWanted = (header) =>
    (!filters.role || header.role === filters.role) && hasStatus(header, column, filters.status);
  const isWantedPath = (path) =>
    !(filters.role || filters.status) || (headerByPath.has(path) && isWanted(headerByPath.get(path)));

  const findings = [];
  /** Those that pass all but the choice of open findings. */
  const hidden = [];
  const findingCounts = new Map();
  for (const finding of report.findings) {
    if (filters.backend && finding.backend !== filters.backend) continue;
    if (filters.rule && finding.rule !== filters.rule) continue;
    if (filters.severity && finding.severity !== filters.severity) continue;
    if (column >= 0 && !finding.columns.includes(column)) continue;
    const missing = words.filter((word) => !finding.searched.includes(word));
    const paths = finding.paths.filter(
      (path) => inFolder(path) && isWantedPath(path) && missing.every((word) => path.toLowerCase().includes(word)),
    );
    if (finding.state === (filters.state || "open")) {
      for (const path of paths) findingCounts.set(path, (findingCounts.get(path) ?? 0) + 1);
    }
    if (filters.header ? paths.includes(filters.header) : paths.length) {
      (hasState(finding.state) ? findings : hidden).push(finding);
    }
  }

  const needsFinding = filters.rule || filters.severity || filters.backend || filters.state;
  const entries = [];
  for (const header of headers) {
    const status = inFolder(header.path) && statusOf(header, column);
    if (!status) continue;
    const findingCount = findingCounts.get(header.path) ?? 0;
    const found = findingCount > 0 || (!needsFinding && hasWords(header.searched));
    const passes = found && isWanted(header);
    entries.push({ header, status, findingCount, passes });
  }
  return { column, findings, hidden, entries };
}

function hasStatus(header, column, wanted) {
  if (wanted === "differs") {
    const ofConfigs = header.verdicts.filter((v, index) => v || !report.columns[index].compiler);
    return new Set(ofConfigs.map((v) => v?.status)).size > 1;
  }
  const verdicts = column >= 0 ? [header.verdicts[column]] : header.verdicts;
  return !wanted || verdicts.some((verdict) => verdict?.status === wanted);
}
