/** The drawing itself, and what the mouse and the keys do on it. */
import { Background, MiniMap, ReactFlow, useConnection, useReactFlow, useViewport, type OnConnectEnd } from "@xyflow/react";
import { useMemo, useState, type KeyboardEvent, type MouseEvent } from "react";
import { COLUMN, cycleReason, follow, idOf, poolAt, SIZES, snapped, type Offsets } from "./geometry";
import { classes, MarksContext, PipelineNode, PoolNode, type PartNode } from "./parts";
import { Pipes } from "./Pipes";
import type { Chain, Edit, Part, Point, Pool } from "./types";
import type { View } from "./useView";

const NODE_TYPES = { pool: PoolNode, pipeline: PipelineNode };
const CENTRED: Point = [0.5, 0.5];
const ARROWS: Record<string, Point> = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };

interface Props {
  chain: Chain;
  pending: Edit[];
  selected: Part | undefined;
  view: View;
  edit(edit: Edit): void;
  onRename(): void;
}

function toNode(part: Part): PartNode {
  const [x, y] = part.centre;
  const size = SIZES[part.kind];
  const behaviour = { draggable: part.kind === "pool", ariaLabel: `${part.kind} ${part.name}`, ariaRole: "button" as const };
  return { id: idOf(part), type: part.kind, position: { x, y }, ...size, measured: size, data: { part }, ...behaviour };
}

function mapClass({ data: { part } }: PartNode): string {
  return part.kind === "pipeline" && part.phases.some((phase) => phase.limitedBy !== null) ? "limiting" : part.kind;
}

function advice({ pools, pipelines }: Chain, selected: Part | undefined): string | undefined {
  if (!pools.length) return undefined;
  if (!pipelines.length) return "Drag from a pool’s + to another pool, or to an empty spot, to make a pipeline.";
  const unfinished = [selected, ...pools, ...pipelines].find((part) => part?.problems.length);
  return unfinished && `“${unfinished.name}”: ${unfinished.problems[0]}.`;
}

export function Stage({ chain, pending, selected, view, edit, onRename }: Props) {
  const flow = useReactFlow();
  const [dragged, setDragged] = useState<{ name: string; to: Point } | null>(null);
  const [refusal, setRefusal] = useState<{ reason: string; shape: string } | null>(null);
  const shape = `${chain.opened} ${chain.pools.length} ${chain.pipelines.length}`;

  const offsets: Offsets = new Map();
  for (const { name, to } of [...pending.filter((change) => change.type === "move"), ...(dragged ? [dragged] : [])]) {
    const from = chain.pools.find((pool) => pool.name === name)?.centre ?? to;
    offsets.set(name, [to[0] - from[0], to[1] - from[1]]);
  }
  const resting = useMemo(() => [...chain.pools, ...chain.pipelines].map(toNode), [chain]);
  const nodes = useMemo(() => resting.map((node) => {
    const { part } = node.data;
    const [source, target] = part.kind === "pool" ? [part.name, part.name] : [part.source, part.target];
    if (!offsets.has(source) && !offsets.has(target)) return node;
    const [x, y] = follow(part.centre, offsets, source, target, 0.5);
    return { ...node, position: { x, y } };
  }), [resting, String([...offsets])]);

  // A pipeline is drawn from a pool's outlet, or by dropping the pool itself on another.
  const connection = useConnection<PartNode>();
  const drawn = connection.inProgress
    ? { name: connection.fromNode.data.part.name, to: [connection.to.x, connection.to.y] as Point }
    : dragged;
  const over = drawn ? poolAt(chain.pools, drawn.to, drawn.name) : undefined;
  const reason = drawn && over ? cycleReason(chain.pipelines, drawn.name, over.name) : null;
  const marks = useMemo(
    () => ({ selected: selected && idOf(selected), over: over && idOf(over), refused: reason !== null }),
    [selected, over, reason],
  );

  function connect(source: string, { name: target }: Pool) {
    const why = cycleReason(chain.pipelines, source, target);
    setRefusal(why ? { reason: why, shape } : null);
    if (!why) edit({ type: "connect", source, target, stay: true });
  }

  function pointOf(event: { clientX: number; clientY: number }) {
    return flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
  }

  const onConnectEnd: OnConnectEnd = (event, { fromNode }) => {
    if (!fromNode) return;
    const source = fromNode.data.part as Pool;
    const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
    const { left, right, top, bottom } = view.stage.current!.getBoundingClientRect();
    if (pointer.clientX < left || pointer.clientX > right || pointer.clientY < top || pointer.clientY > bottom) return;
    const { x, y } = pointOf(pointer);
    const target = poolAt(chain.pools, [x, y]);
    if (target) return target.name === source.name ? undefined : connect(source.name, target);
    const at = snapped({ x, y });
    if (at[0] > source.centre[0]) at[0] = Math.max(at[0], source.centre[0] + COLUMN); // room for the label
    edit({ type: "add", at, source: source.name });
  };

  function select({ kind, name }: Part, phase?: string) {
    setRefusal(null);
    edit({ type: "select", kind, name, phase });
  }

  function onNodeClick(event: MouseEvent, { data: { part } }: PartNode) {
    const [x, y] = part.centre;
    const clicked = event.target as Element;
    if (clicked.closest(".outlet")) edit({ type: "add", at: [x + COLUMN, y], source: part.name });
    else select(part, clicked.closest<HTMLElement>(".phase")?.dataset.phase);
  }

  function onDrop({ data: { part }, position }: PartNode) {
    const target = poolAt(chain.pools, [position.x, position.y], part.name);
    setDragged(null);
    if (target) connect(part.name, target);
    else edit({ type: "move", name: part.name, to: snapped(position) });
  }

  function onKeyDown(event: KeyboardEvent) {
    const node = nodes.find(({ id }) => id === (event.target as HTMLElement).dataset.id);
    const part = node?.data.part ?? selected;
    const step = ARROWS[event.key];
    if (!part) return;
    if (event.key === "Delete" || event.key === "Backspace") edit({ type: "delete", kind: part.kind, name: part.name });
    else if (event.key === "Enter" || event.key === " ") select(part);
    else if (event.key === "F2") (select(part), onRename());
    else if (step && node && part.kind === "pool")
      edit({ type: "move", name: part.name, to: [node.position.x + step[0], node.position.y + step[1]] });
    else return;
    event.preventDefault();
  }

  const complaint = reason ?? (refusal?.shape === shape && !drawn ? refusal.reason : null);
  const message = complaint ?? (over ? `Release to feed “${over.name}” from “${drawn!.name}”.` : advice(chain, selected));
  const isNew = chain.pipelines.length < 4 && !chain.automatic;
  return (
    <div
      ref={view.stage}
      className={classes({ stage: true, new: isNew, refusing: reason })}
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onDoubleClick={(event) => {
        if ((event.target as Element).matches(".react-flow__pane")) edit({ type: "add", at: snapped(pointOf(event)) });
      }}
    >
      <MarksContext value={marks}>
        <ReactFlow<PartNode>
          nodes={nodes}
          nodeTypes={NODE_TYPES}
          nodeOrigin={CENTRED}
          onNodeClick={onNodeClick}
          onNodeDoubleClick={onRename}
          onNodeDrag={(_, { data, position }) => setDragged({ name: data.part.name, to: [position.x, position.y] })}
          onNodeDragStop={(_, node) => onDrop(node)}
          onConnectEnd={onConnectEnd}
          onMove={(event) => event && view.onSteer()}
          onPaneClick={() => setRefusal(null)}
          onlyRenderVisibleElements={nodes.length > 150}
          minZoom={0.002}
          maxZoom={2.5}
          nodeDragThreshold={3}
          connectionDragThreshold={4}
          connectOnClick={false}
          elementsSelectable={false}
          zoomOnScroll={false}
          zoomOnDoubleClick={false}
          preventScrolling={false}
          deleteKeyCode={null}
          selectionKeyCode={null}
          multiSelectionKeyCode={null}
          panActivationKeyCode={null}
        >
          <Background gap={20} size={1.2} />
          <Pipes chain={chain} offsets={offsets} onSelect={select} />
          {view.isLarge && <MiniMap<PartNode> pannable nodeClassName={mapClass} width={132} height={64} ariaLabel="The whole chain" />}
          <Zoom />
        </ReactFlow>
      </MarksContext>
      {!chain.pools.length && <p className="empty">Double-click here, or press “Add pool”, to place the first pool.</p>}
      <p className={classes({ message: true, complaint })} role="status">{message}</p>
    </div>
  );
}

/** Tells the style sheet the zoom, so that the bottleneck's mark stays readable when everything else is tiny. */
function Zoom() {
  const magnified = Math.max(0.8 / useViewport().zoom, 1).toFixed(1);
  return <style>{`.bottleneck { scale: ${magnified} } .pipes { --thick: ${Math.max(+magnified / 3, 1)} }`}</style>;
}
