// The map: a button for each folder, over a canvas with a cell for each header.

const LABEL_HEIGHT = 19;
const LABEL_CHARACTER_WIDTH = 7.5;
const TILE_PADDING = 4;
const NAMED_CELL_AREA = 1200;
const FILTERED_OUT_OPACITY = 0.16;

/** Cells that fill the tile: about square when small, and wider once they can hold a name. */
function cellGrid(tile) {
  const labelled = tile.height >= LABEL_HEIGHT + 3 * TILE_PADDING;
  const top = labelled ? LABEL_HEIGHT : TILE_PADDING;
  const width = Math.max(1, tile.width - 2 * TILE_PADDING);
  const height = Math.max(1, tile.height - top - TILE_PADDING);
  const number = tile.entries.length;
  const named = (width * height) / number >= NAMED_CELL_AREA;
  const ideal = Math.sqrt((number * width) / height / (named ? 4 : 1));
  const down = Math.ceil(number / Math.max(1, Math.round(ideal)));
  const across = Math.ceil(number / down);
  const [x, y] = [tile.x + TILE_PADDING, tile.y + top];
  return { x, y, width: width / across, height: height / down, across, labelled, named };
}

/** Each status's colours, as the theme has them. */
function statusColours() {
  return new Map(report.statuses.map((status) => {
    const sample = byId("map").appendChild(swatch(status));
    const { backgroundColor: fill, color: ink } = getComputedStyle(sample);
    sample.remove();
    return [status, { fill, ink }];
  }));
}

function writeName(pen, name, [x, y, width, height], padding) {
  let kept = name.length;
  const shown = () => (kept < name.length ? `${name.slice(0, kept)}\u2026` : name);
  while (kept > 0 && pen.measureText(shown()).width > width - 2 * padding) kept--;
  if (kept) pen.fillText(shown(), x + padding, y + height / 2);
}

function paintTiles(tiles, width, height) {
  const canvas = byId("map").querySelector("canvas");
  const scale = window.devicePixelRatio;
  canvas.width = width * scale;
  canvas.height = height * scale;
  const pen = canvas.getContext("2d");
  pen.font = `${11 * scale}px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  const colours = statusColours();
  for (const { entries, grid } of tiles) {
    const size = Math.min(grid.width, grid.height) * scale;
    const gap = size >= 2.5 ? Math.ceil(Math.min(size / 12, 2 * scale)) : 0;
    const left = (column) => Math.round((grid.x + column * grid.width) * scale);
    const top = (row) => Math.round((grid.y + row * grid.height) * scale);
    entries.forEach(({ header, status, passes }, index) => {
      const [column, row] = [index % grid.across, Math.floor(index / grid.across)];
      const [x, y] = [left(column), top(row)];
      const cell = [x, y, left(column + 1) - x - gap, top(row + 1) - y - gap];
      pen.globalAlpha = passes ? 1 : FILTERED_OUT_OPACITY;
      pen.fillStyle = colours.get(status).fill;
      pen.fillRect(...cell);
      if (!grid.named) return;
      pen.fillStyle = colours.get(status).ink;
      writeName(pen, header.path.split("/").at(-1), cell, TILE_PADDING * scale);
    });
  }
}

function entryAt({ entries, grid }, event) {
  const map = byId("map").getBoundingClientRect();
  const column = Math.floor((event.clientX - map.left - grid.x) / grid.width);
  const row = Math.floor((event.clientY - map.top - grid.y) / grid.height);
  return column >= 0 && column < grid.across ? entries[row * grid.across + column] : undefined;
}

function showTip(event, ...lines) {
  const [tip, map] = [byId("tip"), byId("map").getBoundingClientRect()];
  tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const left = Math.min(event.clientX - map.left + 12, map.width - tip.offsetWidth);
  tip.style.left = `${Math.max(0, left)}px`;
  tip.style.top = `${event.clientY - map.top + 18}px`;
}

/** A click on a header's cell chooses the header; elsewhere, or by keyboard, it opens the folder. */
function tileButton(tile, { folder, without }, setFilters) {
  const leftOut = [...(tile.path === folder && without ? [without] : []), ...tile.without].join("/");
  const summary = describeTally(tally(tile.entries.map((entry) => entry.status)));
  const ownName = tile.path.slice(folder.length, -1) || folder.split("/").at(-2);
  const name = ownName && leftOut ? `${ownName} (rest)` : ownName || "(the rest)";
  const shortName = name.length * LABEL_CHARACTER_WIDTH > tile.width ? name.split("/").at(-1) : name;
  const onClick = (event) => {
    const entry = event.detail ? entryAt(tile, event) : undefined;
    setFilters(entry ? { header: entry.header.path } : { folder: tile.path, without: leftOut, header: "" });
  };
  const label = tile.grid.labelled && element("span", {}, shortName);
  const node = button({ class: "tile", "aria-label": `${name}: ${summary}` }, onClick, label);
  Object.assign(node.style, {
    left: `${tile.x}px`, top: `${tile.y}px`, width: `${tile.width}px`, height: `${tile.height}px`,
  });
  node.addEventListener("pointermove", (event) => {
    const entry = entryAt(tile, event);
    if (!entry) return showTip(event, element("b", {}, tile.path || name), summary);
    const findings = entry.findingCount ? `, ${count(entry.findingCount, "finding")}` : "";
    showTip(event, pathLabel(entry.header.path), [swatch(entry.status), entry.status + findings]);
  });
  node.addEventListener("pointerleave", () => (byId("tip").hidden = true));
  return node;
}

/** Reaches the folders that are too small for a tile of their own. */
function subfolderMenu(entries, folder, setFilters) {
  const below = entries.map(({ header }) => header.path.slice(folder.length).split("/"));
  const names = [...new Set(below.filter((parts) => parts.length > 1).map(([name]) => name))];
  const options = names.map((name) => element("option", { value: name }, name));
  const menu = element(
    "select", { "aria-label": "Subfolder" }, element("option", { value: "" }, "open"), options,
  );
  const open = () => menu.value && setFilters({ folder: `${folder}${menu.value}/`, without: "", header: "" });
  // A closed menu changes at each arrow key, so the keyboard has to confirm with Enter.
  let isBrowsing = false;
  menu.addEventListener("keydown", (event) => {
    isBrowsing = event.key !== "Enter";
    if (!isBrowsing) open();
  });
  menu.addEventListener("pointerdown", () => (isBrowsing = false));
  menu.addEventListener("change", () => isBrowsing || open());
  return names.length ? [menu] : [];
}

function drawCrumbs(entries, { folder, without }, setFilters) {
  const names = folder.split("/").slice(0, -1);
  const crumbs = ["all folders", ...names].map((name, depth) => {
    const path = names.slice(0, depth).map((part) => `${part}/`).join("");
    const current = depth === names.length && !without ? { "aria-current": "location" } : {};
    const open = () => setFilters({ folder: path, without: "", header: "" });
    return button({ class: "link", ...current }, open, name);
  });
  if (without) crumbs.push(element("span", { "aria-current": "location", tabindex: "-1" }, "(the rest)"));
  crumbs.push(...subfolderMenu(entries, folder, setFilters));
  byId("crumbs").replaceChildren(...crumbs.flatMap((crumb) => [" / ", crumb]).slice(1));
}

function drawMap({ entries, column }, filters, setFilters) {
  const { clientWidth: width, clientHeight: height } = byId("map");
  const tiles = layOutTiles(entries, filters.folder, width, height);
  for (const tile of tiles) {
    tile.entries.sort((a, b) => statusRank(a.status) - statusRank(b.status));
    tile.grid = cellGrid(tile);
  }
  paintTiles(tiles, width, height);
  byId("tiles").replaceChildren(...tiles.map((tile) => tileButton(tile, filters, setFilters)));
  byId("tip").hidden = true;
  drawCrumbs(entries, filters, setFilters);
  const keys = tally(entries.map((entry) => entry.status));
  const worst = column < 0 && report.columns.length > 1 ? ", at its worst in any config" : "";
  byId("legend").replaceChildren(
    ...keys.map(([status, n]) => element(
      "span", { title: report.meanings[status] }, swatch(status), `${figure(n)} ${status}`,
    )),
    element("span", { class: "muted" }, `One cell is one header${worst}.`),
  );
}
