// Turns a `GraphShape` into a `GraphLayout`: see `crates/ui/src/picture/graph.rs`.

import { Graph, layout } from "@dagrejs/dagre";

interface Point {
  x: number;
  y: number;
}

onmessage = (event: MessageEvent<string>) => {
  const { sizes, edges }: { sizes: Point[]; edges: [number, number][] } = JSON.parse(event.data);
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 22, edgesep: 16, ranksep: 30 });
  sizes.forEach((size, node) => graph.setNode(`n${node}`, { width: size.x, height: size.y }));
  edges.forEach(([from, to], edge) => graph.setEdge(`n${from}`, `n${to}`, {}, `e${edge}`));
  // The first order is depth first, which keeps `true` to the left of `false` and cases as in the source.
  layout(graph, { disableOptimalOrderHeuristic: true });

  const point = ({ x, y }: Point) => ({ x, y });
  const centers = sizes.map((_, node) => point(graph.node(`n${node}`)));
  const routes = edges.map(([from, to], edge) =>
    graph.edge(`n${from}`, `n${to}`, `e${edge}`).points.map(point),
  );
  postMessage(JSON.stringify({ centers, routes }));
};
