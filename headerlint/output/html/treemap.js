// Lays a tree of headers out as tiles, one a folder, with related folders side by side.

// A folder's area grows more slowly than its count, or one generated folder would fill the map.
const AREA_EXPONENT = 0.62;
const SMALLEST_TILE_AREA = 5200;
const MOST_SUBFOLDERS = 40;
const TILE_GAP = 4;

function folderTree(entries, prefix) {
  const newFolder = (path) => ({ path, own: [], entries: [], children: new Map() });
  const root = newFolder(prefix);
  for (const entry of entries) {
    let folder = root;
    folder.entries.push(entry);
    for (const name of entry.header.path.slice(prefix.length).split("/").slice(0, -1)) {
      if (!folder.children.has(name)) folder.children.set(name, newFolder(`${folder.path}${name}/`));
      folder = folder.children.get(name);
      folder.entries.push(entry);
    }
    folder.own.push(entry);
  }
  return root;
}

const ownWeight = (entries) => entries.length ** AREA_EXPONENT;
const totalWeight = (parts) => parts.reduce((sum, part) => sum + part.weight, 0);

function weigh(folder) {
  const children = [...folder.children.values()];
  children.forEach(weigh);
  folder.weight = ownWeight(folder.own) + totalWeight(children);
}

/** A folder's large subfolders, and one part for its own headers and its small subfolders. */
function partsOf(folder, area) {
  const children = [...folder.children.values()].sort((a, b) => b.weight - a.weight);
  const large = children
    .filter((child) => (child.weight / folder.weight) * area >= SMALLEST_TILE_AREA)
    .slice(0, MOST_SUBFOLDERS);
  const rest = () => ownWeight(folder.own) + totalWeight(children.slice(large.length));
  if (!rest()) return large;
  // Too small a rest would be a sliver with no room for its label.
  const least = Math.max((folder.weight * SMALLEST_TILE_AREA) / area, folder.weight / 8);
  if (rest() < least && large.at(-1)?.weight < 2 * least) large.pop();
  const entries = [folder.own, ...children.slice(large.length).map((child) => child.entries)].flat();
  const weight = Math.max(rest(), least);
  const without = large.map((child) => child.path.slice(folder.path.length, -1));
  return [...large, { path: folder.path, without, entries, weight }].sort((a, b) => b.weight - a.weight);
}

/** Cuts the box across its longer side, where the weights on both sides are most alike. */
function place(parts, box, tiles) {
  if (parts.length === 1) {
    const [part] = parts;
    if (part.children) place(partsOf(part, box.width * box.height), box, tiles);
    else tiles.push({ path: part.path, without: part.without ?? [], entries: part.entries, ...box });
    return;
  }
  const total = totalWeight(parts);
  let taken = 1;
  let weight = parts[0].weight;
  while (taken < parts.length - 1 && weight + parts[taken].weight / 2 < total / 2) {
    weight += parts[taken++].weight;
  }
  // Labels run across, so a tile should be somewhat wider than high.
  const [start, size] = box.width > box.height * 1.5 ? ["x", "width"] : ["y", "height"];
  const cut = Math.round(((box[size] - TILE_GAP) * weight) / total);
  const rest = { [start]: box[start] + cut + TILE_GAP, [size]: box[size] - cut - TILE_GAP };
  place(parts.slice(0, taken), { ...box, [size]: cut }, tiles);
  place(parts.slice(taken), { ...box, ...rest }, tiles);
}

function layOutTiles(entries, prefix, width, height) {
  const tiles = [];
  if (!entries.length || width <= 0) return tiles;
  const root = folderTree(entries, prefix);
  weigh(root);
  place([root], { x: 0, y: 0, width, height }, tiles);
  return tiles;
}
