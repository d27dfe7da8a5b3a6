import numpy as np

from analytic_check import budget
from analytic_check.backends.choice import AUTO
from analytic_check.elaborate.branches import Branches, then
from analytic_check.elaborate.slopes import Defaults, batch_size, cuts, is_one_map
from analytic_check.search.covers.tree import grown
from analytic_check.search.substitution.attack import Attack
from analytic_check.search.substitution.bounding import Bounding, P
from analytic_check.theories import substitution as rules


class BranchAndBound:
    def __init__(self, layers, f, box, clauses, level, attack, keeps_all=False):
        self.layers, self.attack, self.clip, self.keeps_all = layers, attack, level, keeps_all
        self.fact = rules.begun(f, box, clauses, level, Defaults(layers, np.ones(1, bool)), AUTO)
        self.members = np.array([np.isin(np.arange(f.size), clause) for clause in clauses])
        self.size, self.roots = len(clauses), len(clauses)
        self.codes, self.halves = np.zeros((2, self.size), np.int32)
        self.priority = np.full(self.size, np.inf)
        self.entries, self.states = [], {}
        self.on_inputs = P("INP", sum(side.lo < side.hi for side in box) <= 16)
        self.batch = batch_size(layers)
        self.first = None
        if self.on_inputs and len(layers.units) > 1 and is_one_map(layers.affine_nodes[1]):
            free = np.eye(len(box))
            self.first = np.abs(layers.linear_part(1, [free], layers.factors)).T
        self.rounds = self.due = self.done = 0

    def _apply(self, rule, *choices):
        self.fact = then(self.fact, rule(self.fact.conclusion, *choices))

    def advance(self):
        batches = self.fact.conclusion.batches
        if not self.due:
            labels = np.concatenate([batch.label for batch in batches])
            if len(batches) > 1 or len(labels) > self.batch:
                self._apply(rules.regrouped, 0, len(batches), np.argsort(-self.priority[labels], kind="stable"), self.batch)
            self.due = -(-len(self.fact.conclusion.batches) // 3)
        self.due -= 1
        with np.errstate(all="ignore"):
            self._refine(self.due)
        self.rounds += 1

    def _refine(self, place):
        known, layers = self.fact.conclusion, self.layers
        labels = known.batches[place].label
        width = layers.columns[-1].stop
        earlier = np.full((len(labels), self.members.shape[1] + 3 * width), np.nan)
        sides = np.zeros((len(labels), width), np.int8)
        for row, label in enumerate(labels.tolist()):
            if state := self.states.get(label):
                earlier[row, state[0]] = state[1]
                for column, side in state[2]:
                    sides[row, column] = side
        is_root = labels < self.roots
        substituted = ~is_root & bool(P("SUB", self.on_inputs))
        steps = P("STEPS", 4) if self.on_inputs else P("STEPS", 20)
        guide = Bounding(layers, substituted, self.members, sides, earlier, known.level, int(steps), P("RATE", .5), self.on_inputs, self.keeps_all)
        self._apply(rules.tightened, place, guide, self.clip if P("CLIP", 1) else -np.inf)
        cells = self.fact.conclusion.batches[place]
        is_open = cells.peak > known.level
        columns = np.where(is_open, guide.columns(cells, self.first), -1) if is_open.any() else np.full(len(labels), -1)
        rows = np.flatnonzero(is_open)
        new = self.size + np.arange(2 * len(rows))
        self._apply(rules.branched, place, columns, cuts(layers, cells.lo, cells.hi, columns), new)
        self.size += len(new)
        self.done += len(labels)
        self.codes, self.halves, self.priority = (grown(a, self.size) for a in (self.codes, self.halves, self.priority))
        self.codes[labels], self.halves[labels[rows]] = 2 * (columns + 1) + substituted, new[::2]
        if guide.entries:
            self.entries.append((labels[guide.entries[0]], *guide.entries[1:]))
        states = [self.states.pop(label, None) for label in labels.tolist()]
        if len(rows):
            self.priority[new] = np.repeat(guide.estimates[rows], 2)
            inputs = layers.columns[0]
            self.attack.values(np.clip(np.vstack([guide.corners, (cells.lo[rows, inputs] + cells.hi[rows, inputs]) / 2]), self.attack.lo, self.attack.hi))
        for row, lower in zip(rows.tolist(), new[::2].tolist()):
            places, history = np.flatnonzero(~np.isnan(earlier[row])), states[row][2] if states[row] else ()
            values, column = earlier[row, places], int(columns[row])
            for half, side in enumerate((1, -1)):
                self.states[lower + half] = places, values, (*history, (column, side)) if column >= layers.columns[0].stop else history
