// Turns a `GraphShape` into a `GraphLayout`: see `crates/ui/src/picture/graph.rs`.

import { Graph, layout } from "@dagrejs/dagre";

interface Point {
  x: number;
  y: number;
}

onmessage = (event: MessageEvent<string>) => {
  const { sizes, edges }: { sizes: Point[]; edges: [number, number][] } = JSON.parse(event.data);
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 16, edgesep: 12, ranksep: 28 });
  sizes.forEach((size, node) => graph.setNode(`n${node}`, { width: size.x, height: size.y }));
  // `true` stands left of `false`, and cases stand as in the source.
  const constraints = edges.flatMap(([from, to], edge) =>
    edges[edge + 1]?.[0] === from ? [{ left: `n${to}`, right: `n${edges[edge + 1][1]}` }] : [],
  );
  edges.forEach(([from, to], edge) => {
    // A heavy edge is kept short, so that `true` and `false` stay with their decision.
    const isSide = edges[edge - 1]?.[0] === from || edges[edge + 1]?.[0] === from;
    graph.setEdge(`n${from}`, `n${to}`, { weight: isSide ? 4 : 1 }, `e${edge}`);
  });
  layout(graph, { constraints });

  const point = ({ x, y }: Point) => ({ x, y });
  const centers = sizes.map((_, node) => point(graph.node(`n${node}`)));
  const routes = edges.map(([from, to], edge) =>
    graph.edge(`n${from}`, `n${to}`, `e${edge}`).points.map(point),
  );
  postMessage(JSON.stringify({ centers, routes }));
};
