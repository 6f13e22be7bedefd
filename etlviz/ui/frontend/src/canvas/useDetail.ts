import { useViewport } from "@xyflow/react";
import { useMemo } from "react";
import { isLimiting } from "./geometry";
import type { Chain, Point } from "./types";
import type { View } from "./useView";

const FEW_PARTS = 60;
const SKETCH_ZOOM = 0.35;
const TILE = 400;

/**
 * The parts to draw in full. In a large chain those are the ones near the view and the pool that is `held`;
 * from afar only the bottleneck, over a sketch of the rest.
 */
export function useDetail(chain: Chain, view: View, held: string | undefined) {
  const { zoom } = useViewport();
  const isSmall = chain.pools.length + chain.pipelines.length <= FEW_PARTS;
  const isFar = !isSmall && zoom < SKETCH_ZOOM;
  const [left, top] = view.pointAt(0, 0).map((edge) => Math.floor((edge - 100) / TILE) * TILE);
  const [right, bottom] = view.pointAt(1, 1).map((edge) => Math.ceil((edge + 100) / TILE) * TILE);

  function reachesView(points: Point[]): boolean {
    const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
    return Math.max(...xs) > left && Math.min(...xs) < right && Math.max(...ys) > top && Math.min(...ys) < bottom;
  }

  const detailed = useMemo((): Chain => {
    if (isSmall) return chain;
    if (isFar) return { ...chain, pools: [], pipelines: chain.pipelines.filter(isLimiting).slice(0, 1), waits: [] };
    return {
      ...chain,
      pools: chain.pools.filter(({ name, centre }) => name === held || reachesView([centre])),
      pipelines: chain.pipelines.filter(({ points }) => reachesView(points)),
      waits: chain.waits.filter(({ points }) => points.some((point) => reachesView([point]))),
    };
  }, [chain, isFar, isSmall || isFar ? "" : String([left, top, right, bottom, held])]);

  return { detailed, isFar, zoom };
}
