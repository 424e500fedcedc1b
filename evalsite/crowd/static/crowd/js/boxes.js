// Geometry on [x, y, width, height]. Every result lies inside the picture.

export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

export function inside([x, y], size) {
  return [clamp(x, 0, size.width), clamp(y, 0, size.height)];
}

export function between(a, b, size) {
  const [[ax, ay], [bx, by]] = [inside(a, size), inside(b, size)];
  return [Math.min(ax, bx), Math.min(ay, by), Math.abs(ax - bx), Math.abs(ay - by)];
}

export function moved([x, y, w, h], [dx, dy], size) {
  return [clamp(x + dx, 0, size.width - w), clamp(y + dy, 0, size.height - h), w, h];
}

/** Pulls the edges named in `grip`, such as "nw". An edge may cross its opposite. */
export function pulled([x, y, w, h], grip, [dx, dy], size) {
  const shift = (edge, by) => (grip.includes(edge) ? by : 0);
  return between([x + shift("w", dx), y + shift("n", dy)], [x + w + shift("e", dx), y + h + shift("s", dy)], size);
}

/** What a press at this point takes hold of: edges such as "nw", "move", or null outside the box. */
export function gripAt([x, y, w, h], [px, py], reach) {
  if (px < x - reach || px > x + w + reach || py < y - reach || py > y + h + reach) return null;
  const edge = (offset, length, [first, last]) => {
    // The middle of a small box stays free for moving it.
    const inward = Math.min(reach, length / 4);
    return offset < inward ? first : offset > length - inward ? last : "";
  };
  return edge(py - y, h, "ns") + edge(px - x, w, "we") || "move";
}

/** Rounds down to 1/64 pixel. Such numbers add exactly, so x + width cannot pass the edge by a rounding error. */
export function tidy(box) {
  return box.map((value) => Math.floor(value * 64) / 64);
}
