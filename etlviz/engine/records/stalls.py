"""Which pipelines can never move again, from the state that a run is in.

A pipeline can move if it has work under way, or if all that it waits for can. What is left over is stalled, even
while records go on arriving or other branches go on working.
"""

from collections import deque

from etlviz.engine.records.blueprint import Blueprint
from etlviz.engine.records.kernel import state
from etlviz.engine.records.kernel.state import Run


class _Waits:
    def __init__(self, run: Run, blueprint: Blueprint) -> None:
        self.blueprint, self.scenario, self.wires = blueprint, blueprint.scenario, blueprint.wires
        self.run, self.sizes = run, run.backlogs["size"].tolist()
        self.links = dict(zip(self.scenario.pipelines, run.links, strict=True))
        self.pools = dict(zip(self.scenario.pools, run.pools, strict=True))
        ahead = run.changes[run.clock[0]["next_change"] :]
        self.staffed = run.stages["working"] > 0
        self.staffed[ahead["target"][(ahead["kind"] == state.THREADS) & (ahead["working"] > 0)]] = True
        self.moving: set[str] = set()
        self._find_moving()

    def _find_moving(self) -> None:
        followers: dict[str, list[str]] = {}
        for name, line in self.scenario.pipelines.items():
            for parent in line.after:
                followers.setdefault(parent, []).append(name)
        pending = dict.fromkeys(name for pool in self.wires.order for name in self.wires.outputs[pool])
        queue = deque(pending)
        while queue:
            del pending[name := queue.popleft()]
            if self.links[name]["ended"] or not self._can_move(name):
                continue
            self.moving.add(name)
            line = self.scenario.pipelines[name]
            near = self.wires.inputs[line.source] + self.wires.inputs[line.target] + self.wires.outputs[line.target]
            for other in near + followers.get(name, []):
                if other not in self.moving and other not in pending:
                    pending[other] = None
                    queue.append(other)

    def backlog(self, name: str) -> int:
        return self.sizes[self.run.stages[self.links[name]["first"]]["intake"]]

    def inside(self, name: str) -> int:
        link = self.links[name]
        stages = self.run.stages[link["first"] : link["last"] + 1]
        return int(stages["held"].sum() + stages["gathered"].sum()) + sum(self.sizes[i] for i in stages["intake"][1:])

    def is_blocked(self, name: str) -> bool:
        link = self.links[name]
        pool = self.pools[self.scenario.pipelines[name].target]
        full = pool["longest"] + self.sizes[link["inlet"]] >= pool["capacity"]
        return bool(full and self.run.stages[link["last"]]["done"] and not link["is_reference"] and not pool["dead"])

    def _can_move(self, name: str) -> bool:
        link = self.links[name]
        if self.is_blocked(name):
            return self._gets_room(name)
        for index in range(link["last"], link["first"] - 1, -1):
            stage = self.run.stages[index]
            if stage["busy"] or stage["wait_head"] or (stage["done"] and stage["is_last"]):
                return True
            if not self.staffed[index] and (self.inside(name) or self.backlog(name)):
                return False
            if stage["done"] or self.run.slots[stage["timer"]]["pending"] or stage["flush"]:
                return True
            if not stage["is_first"] and self.sizes[stage["intake"]]:
                return True
        return self._gets_input(name)

    def _will_end(self, name: str) -> bool:
        return self.links[name]["ended"] or (name in self.moving and name not in self.blueprint.endless)

    def _gets_room(self, name: str) -> bool:
        target = self.scenario.pipelines[name].target
        readers, pool = self.wires.outputs[target], self.pools[target]
        if pool["longest"]:
            fullest = [reader in self.moving for reader in readers if self.backlog(reader) == pool["longest"]]
            if any(fullest) if pool["contested"] else all(fullest):
                return True
        return pool["merge"] == state.JOIN and self.sizes[self.links[name]["inlet"]] > 0 and self._fills(target)

    def _fills(self, name: str) -> bool:
        """Whether another record will enter this pool, or its end will come."""
        pool, inputs = self.pools[name], self.wires.inputs[name]
        if pool["merge"] == state.JOIN:
            return all(line in self.moving or self.sizes[self.links[line]["inlet"]] for line in inputs)
        return pool["arriving"] or any(line in self.moving and not self.links[line]["is_reference"] for line in inputs)

    def _gets_input(self, name: str) -> bool:
        line = self.scenario.pipelines[name]
        pool, inputs = self.pools[line.source], self.wires.inputs[line.source]
        if not all(map(self._will_end, line.after)):
            return False
        if not pool["open"]:
            if not all(self._will_end(other) for other in inputs if self.links[other]["is_awaited"]):
                return False
            if pool["holds"]:
                return name not in self.blueprint.endless and (pool["ended"] or self._fills(line.source))
        return bool(self.backlog(name) or pool["ended"] or not pool["open"] or self._fills(line.source))


def can_move(run: Run, blueprint: Blueprint) -> bool:
    return bool(_Waits(run, blueprint).moving)


def stalled_pools(run: Run, blueprint: Blueprint) -> tuple[str, ...]:
    """The pools that stalled pipelines have records waiting in, or cannot load into."""
    waits, involved = _Waits(run, blueprint), set()
    for name, line in blueprint.scenario.pipelines.items():
        if name in waits.moving or waits.links[name]["ended"]:
            continue
        rivals = blueprint.wires.outputs[line.source] if waits.pools[line.source]["contested"] else []
        if waits.inside(name) or (waits.backlog(name) and waits.moving.isdisjoint(rivals)):
            involved.add(line.source)
        if waits.is_blocked(name):
            involved.add(line.target)
    return tuple(name for name in blueprint.scenario.pools if name in involved)
