// The arrows of the State panel: from each cell that holds a pointer to what it points at, around all the rest.

type Point = [x: number, y: number];
/** A point on the edge of something, and one a little way out from there. */
type Port = { edge: Point; out: Point };
type Route = { points: Point[]; cost: number };

/** What a route pays, in pixels of length. */
const BEND = 24;
const CROSSED_TEXT = 2000;
const SHARED_LINE = 90;

export function drawArrows(memory: Element): void {
  const origin = memory.getBoundingClientRect();
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const obstacles = [...memory.querySelectorAll(".box, .value, .name > code, h3 > code, small")].map(
    (element) => ({ element, rect: element.getBoundingClientRect() }),
  );
  const drawn: { points: Point[]; to: Element }[] = [];
  const isClipped = ([x, y]: Point) => x < origin.left || y < origin.top;
  const targets: Element[] = [];
  const paths = [...memory.querySelectorAll<HTMLElement>("[data-target]")].flatMap((cell) => {
    const [id, offset] = (cell.dataset.target ?? "").split(" ");
    const block = memory.querySelector(`[data-block="${id}"]`);
    const [from, to] = [cell.querySelector(".value"), block && targetIn(block, Number(offset))];
    if (!block || !from || !to) return [];
    const inTheWay = obstacles.filter(({ element, rect }) => {
      const isAround = element.contains(from) || (element !== to && element.contains(to));
      return rect.width > 0 && !isAround;
    });
    // An arrow keeps clear of other boxes, lest it be taken for their border.
    for (const [index, { element, rect }] of inTheWay.entries()) {
      if (element === to || !element.matches(".box")) continue;
      inTheWay[index] = {
        element,
        rect: new DOMRect(rect.x - 5, rect.y - 5, rect.width + 10, rect.height + 10),
      };
    }
    const text = cell.querySelector(":scope:not(.plain) code");
    if (text) inTheWay.push({ element: text, rect: text.getBoundingClientRect() });
    const others = drawn.filter((arrow) => arrow.to !== to).flatMap((arrow) => lines(arrow.points));
    const toll = (line: Point[]) =>
      CROSSED_TEXT *
        (inTheWay.filter(({ rect }) => crosses(line, rect)).length + Number(isClipped(line[1]))) +
      SHARED_LINE * others.filter((other) => runsAlong(line, other)).length;
    const fellows = drawn.filter((arrow) => arrow.to === to).map((arrow) => arrow.points);
    if (!targets.includes(to)) targets.push(to);
    // Each target has its lane, so that arrows can be told apart where they run side by side.
    const gap = rem * (0.6 + 0.3 * (targets.indexOf(to) % 3));
    const points = cheapest(routes(from, to, fellows, rem, gap), toll);
    if (points.length === 0) return [];
    drawn.push({ points, to });
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", outline(points, rem));
    path.setAttribute("transform", `translate(${-origin.x} ${-origin.y})`);
    path.classList.toggle("dangling", block.classList.contains("dead"));
    path.classList.toggle("stale", cell.closest(".dead") !== null);
    return [path];
  });
  memory.querySelector(".arrows")?.replaceChildren(...paths);
  for (const value of memory.querySelectorAll(".value"))
    value.toggleAttribute("data-pointed", targets.includes(value));
}

/** The whole object, or the cell at an offset, or the nearest before it. */
function targetIn(block: Element, offset: number): Element | null {
  if (offset < 0 || (offset === 0 && block.matches(".box"))) return block;
  const cells = [...block.querySelectorAll<HTMLElement>("[data-offset]")];
  const at = (cell: HTMLElement) => Number(cell.dataset.offset);
  const cell =
    cells.find((it) => at(it) === offset) ?? cells.filter((it) => at(it) < offset).pop() ?? cells[0];
  return cell?.querySelector(".value") ?? block;
}

/** Every way with few bends that leaves the dot and keeps to the gaps beside the two boxes. */
function routes(from: Element, to: Element, fellows: Point[][], rem: number, gap: number): Route[] {
  const [cell, target] = [from, to].map((it) => it.getBoundingClientRect());
  const [home, goal] = [from, to].map((it) => (it.closest(".box") ?? it).getBoundingClientRect());
  const isBare = from.closest(".plain") !== null;
  const dot: Point = [isBare ? cell.x + cell.width / 2 : cell.right - 0.55 * rem, cell.y + cell.height / 2];
  const exits: Point[] = [
    [cell.right + gap / 2, dot[1]],
    [dot[0], cell.bottom + gap / 2],
    [dot[0], cell.top - gap / 2],
  ];
  if (isBare) exits.push([cell.left - gap / 2, dot[1]]);
  const within = (wish: number, least: number, most: number) => {
    const margin = Math.min(0.7 * rem, (most - least) / 2);
    return least + margin <= wish && wish <= most - margin ? wish : (least + most) / 2;
  };
  const [x, y] = [within(dot[0], target.left, target.right), within(dot[1], target.top, target.bottom)];
  const reach = to.matches(".box") ? gap : 0.55 * rem;
  const { left, top, right, bottom } = target;
  const ports: Port[] = [
    { edge: [left, y], out: [left - reach, y] },
    { edge: [x, top], out: [x, top - reach] },
    { edge: [right, y], out: [right + reach, y] },
    { edge: [x, bottom], out: [x, bottom + reach] },
  ];
  // Arrows that come to one side of a target share their head.
  for (const points of fellows) {
    const [before, edge] = points.slice(-2);
    const [dx, dy] = heading(edge, before);
    ports[dx < -0.5 ? 0 : dy < -0.5 ? 1 : dx > 0.5 ? 2 : 3] = {
      edge,
      out: [edge[0] + dx * reach, edge[1] + dy * reach],
    };
  }
  // A cell amid others is reached at its corner, along the lines of their table.
  const table = to.closest(".table")?.getBoundingClientRect();
  if (table) {
    ports.push({ edge: [right, bottom - 0.5], out: [table.right + reach, bottom - 0.5] });
    ports.push({ edge: [right - 0.5, bottom], out: [right - 0.5, table.bottom + reach] });
  }
  const around = (to.closest(".variable > *") ?? to).getBoundingClientRect();
  const columns = [
    home.right + gap,
    goal.left - gap,
    goal.right + gap,
    home.left - gap,
    around.right + reach,
  ];
  const rows = [goal.top - gap, goal.bottom + gap, home.bottom + gap, around.bottom + reach];
  const found: Route[] = [];
  for (const exit of exits) {
    for (const { edge, out } of ports) {
      for (const column of [...columns, exit[0], out[0]]) {
        for (const row of [...rows, exit[1], out[1]]) {
          const points = corners([dot, exit, [column, exit[1]], [column, row], [out[0], row], out, edge]);
          const length = lines(points).reduce((sum, [a, b]) => sum + distance(a, b), 0);
          if (points.length > 0) found.push({ points, cost: length + BEND * points.length });
        }
      }
    }
  }
  return found;
}

/** Without the points on straight stretches. Empty if the way doubles back on itself. */
function corners(points: Point[]): Point[] {
  const kept = [points[0]];
  for (const point of points) {
    const last = kept[kept.length - 1];
    if (distance(last, point) < 0.5) continue;
    const [before, after] = [heading(kept.at(-2) ?? last, last), heading(last, point)];
    const turn = before[0] * after[0] + before[1] * after[1];
    if (turn < -0.5) return [];
    if (turn > 0.5) kept.pop();
    kept.push(point);
  }
  return kept;
}

function cheapest(candidates: Route[], toll: (line: Point[]) => number): Point[] {
  let best: Route = { points: [], cost: Infinity };
  for (const { points, cost } of candidates.sort((a, b) => a.cost - b.cost)) {
    if (cost >= best.cost) break;
    const total = lines(points).reduce((sum, line) => (sum < best.cost ? sum + toll(line) : sum), cost);
    if (total < best.cost) best = { points, cost: total };
  }
  return best.points;
}

const lines = (points: Point[]) => points.slice(1).map((point, index) => [points[index], point]);
const distance = (a: Point, b: Point) => Math.hypot(b[0] - a[0], b[1] - a[1]);

function heading(a: Point, b: Point): Point {
  const length = distance(a, b) || 1;
  return [(b[0] - a[0]) / length, (b[1] - a[1]) / length];
}

/** How far two ranges overlap. It is negative if there is a gap between them. */
const overlap = (a: number, b: number, c: number, d: number) =>
  Math.min(Math.max(a, b) - Math.min(c, d), Math.max(c, d) - Math.min(a, b));

const crosses = ([a, b]: Point[], rect: DOMRect) =>
  overlap(a[0], b[0], rect.left, rect.right) > 1 && overlap(a[1], b[1], rect.top, rect.bottom) > 1;

const runsAlong = ([a, b]: Point[], [c, d]: Point[]) =>
  [0, 1].some(
    (axis) =>
      [b, c, d].every((point) => Math.abs(point[axis] - a[axis]) < 3) &&
      overlap(a[1 - axis], b[1 - axis], c[1 - axis], d[1 - axis]) > 3,
  );

/** A dot, the line with its corners rounded, and a head. */
function outline(points: Point[], rem: number): string {
  const towards = (a: Point, b: Point, by: number) => heading(a, b).map((unit, axis) => a[axis] + unit * by);
  const [start, tip, dot, head] = [points[0], points[points.length - 1], 0.1 * rem, 0.36 * rem];
  let path = `M${start}m${-dot} 0a${dot} ${dot} 0 1 0 0-0.01M${start}`;
  points.slice(1, -1).forEach((corner, index) => {
    const [before, after] = [points[index], points[index + 2]];
    const radius = Math.min(0.5 * rem, distance(before, corner) / 2, distance(corner, after) / 2);
    path += `L${towards(corner, before, radius)}Q${corner} ${towards(corner, after, radius)}`;
  });
  const [dx, dy] = heading(points[points.length - 2], tip).map((unit) => unit * head);
  const barb = (side: number) => [tip[0] - dx + side * dy, tip[1] - dy - side * dx];
  return `${path}L${tip}M${barb(0.65)}L${tip}L${barb(-0.65)}`;
}
