"""Pictures of what happens as the weights move: along the interpolants, and under gradient descent."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from analytic_check.errors import require
from analytic_check.kernel import Claim, Field
from analytic_check.network.graph import Node
from analytic_check.network.interpreter import run
from analytic_check.network.names import element_names
from analytic_check.network.problem import Problem
from analytic_check.numbers import Interval, Point
from analytic_check.report.canvas import BLUE, FAINT, GREEN, GREY, INK, RED, add_legend, panel
from analytic_check.search.plain import Plain
from analytic_check.theories.fitting import Fit

Batch = Callable[[np.ndarray], np.ndarray]  # a row of values for each row of unknowns

_MOST_WEIGHTS = 200
_ROUNDING = 1e-9  # anything smaller counts as zero in a picture
_GRID = 113
_DESCENT_STEPS = 3000
_NOT_FOUND = "no interpolant was found in floating point"


def manifold(claims: Sequence[Claim]) -> Iterator[Figure]:
    """The interpolants as a surface in the space of three weights, and those on it that satisfy the constraint."""
    for fit in map(_fit_of, claims):
        require((fit.size, fit.equations) == (3, 1), "a surface needs three learned weights and one equation")
        surface, order = _surface(fit)
        probes = np.array([[float(side.hi) + step for side in fit.box] for step in (0.7, -0.6, 1.9)])
        h = _values(fit, fit.problem.h, surface.reshape(-1, 3), probes).reshape(*surface.shape[:2], -1)
        all_good = np.nanmax(np.abs(h)) < _ROUNDING
        figure, axes = panel(5.4, 4.4, projection="3d", computed_zorder=False)
        fill, edge = ("#bfe5cc", GREEN) if all_good else ("#eef1f4", GREY)
        label = "interpolants, all good" if all_good else "interpolants"
        style = {"color": fill, "edgecolor": edge, "linewidth": 0.4, "shade": False, "rcount": 14, "ccount": 14}
        axes.plot_surface(*surface.transpose(2, 0, 1)[order], label=label, **style)
        if not all_good and len(good := _common_zeros(surface, h)):
            axes.plot(*good.T[order], "o", color=GREEN, markersize=3)
            axes.plot([], [], [], color=GREEN, linewidth=4, label="good ones")
        axes.plot(*fit.stored(Plain()).T[order], "*", color=INK, markersize=12, label="stored weights")
        names = [name for tensor in fit.tensors for name in element_names(*tensor.attr)]
        axes.set(xlabel=names[order[0]], ylabel=names[order[1]], zlabel=names[order[2]])
        if np.nanstd(height := surface[..., order[2]]) < _ROUNDING:
            axes.set_zlim(np.nanmean(height) - 1, np.nanmean(height) + 1)
        for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
            axis.set(pane_color="white", major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.grid(False)
        axes.view_init(24, 62)
        add_legend(figure, 3)
        yield figure


def _surface(fit: Fit) -> tuple[np.ndarray, list[int]]:
    """Interpolants over a grid in two weights, and the order that puts the third, which is solved for, last."""
    offsets = np.stack(np.meshgrid(*[np.linspace(-1.2, 1.2, _GRID)] * 2), axis=-1)

    def over(order: list[int], stride: int) -> np.ndarray:
        grid = np.tile(fit.stored(Plain()), (*offsets[::stride, ::stride].shape[:2], 1))
        grid[..., order[:2]] += offsets[::stride, ::stride]
        return _solved(_misfit(fit), grid.reshape(-1, 3), np.arange(3) == order[2]).reshape(grid.shape)

    best = max(([1, 2, 0], [0, 2, 1], [0, 1, 2]), key=lambda order: np.isfinite(over(order, 7)).sum())
    surface = over(best, 1)
    require(np.isfinite(surface).any(), _NOT_FOUND)
    return surface, best


def _common_zeros(surface: np.ndarray, h: np.ndarray) -> np.ndarray:
    """The points between neighbours on the grid where h changes sign at every probe."""
    found = []
    for points, values in ((surface, h), (surface.swapaxes(0, 1), h.swapaxes(0, 1))):
        crossing = (values[1:] * values[:-1] <= 0).all(axis=-1)
        found.append((points[1:][crossing] + points[:-1][crossing]) / 2)
    return np.concatenate(found)


def interpolants(claims: Sequence[Claim], on: Interval) -> Iterator[Figure]:
    """h against x, for many interpolants around the certified one. All panels have one scale."""
    fits, x = list(map(_fit_of, claims)), np.linspace(float(on.lo), float(on.hi), 201)
    bundles = []
    for fit in fits:
        require((fit.problem.inputs, fit.problem.h.size) == (1, 1), "a curve needs one input and one residual")
        starts = fit.stored(Plain()) + np.random.default_rng(0).normal(0, 0.35, (24, fit.size))
        weights = _solved(_misfit(fit), starts)
        require(np.isfinite(weights).any(), _NOT_FOUND)
        bundles.append(_values(fit, fit.problem.h, weights[np.isfinite(weights).all(axis=1)], x[:, None]))
    reach = max(0.1, *(1.1 * np.nanquantile(np.abs(bundle), 0.995) for bundle in bundles))
    for fit, bundle in zip(fits, bundles, strict=True):
        figure, axes = panel(xlabel="x", ylabel="h", ylim=(-reach, reach))
        axes.axhline(0, color=FAINT, linewidth=1)
        look = {"color": GREEN} if np.abs(bundle).max() < _ROUNDING else {"color": BLUE, "alpha": 0.55, "lw": 1.1}
        axes.plot(x, bundle.T, **look)[0].set_label(f"{len(bundle)} interpolants")
        rows = [float(row[0]) for row in fit.rows]
        axes.plot(rows, np.zeros(len(rows)), "o", color=INK, markersize=7, label="inputs of the data")
        add_legend(figure)
        yield figure


def descent(claims: Sequence[Claim], rate: Fraction, limit: Point) -> Iterator[Figure]:
    """Gradient descent on half the sum of the squared outputs, from a ring of starts around the point `limit`."""
    require(rate > 0 and len(limit) == 2, "the rate must be positive, and the limit a point of the plane")
    centre, angles = np.array(limit, dtype=float), np.linspace(0, 2 * np.pi, 40, endpoint=False) + np.pi / 40
    ring = centre + np.stack([np.cos(angles), np.sin(angles)], axis=1)
    for claim in claims:
        outputs, names = _on_plane(claim.problem)
        path = [ring]
        for _ in range(_DESCENT_STEPS):
            path.append(path[-1] - float(rate) * np.einsum("bk,bkp->bp", outputs(path[-1]), _slopes(outputs, path[-1])))
        runs = np.array(path)
        caught = np.linalg.norm(runs[-1] - centre, axis=1) < 0.08
        figure, axes = panel(5.6, 5.6, aspect="equal", xlabel=names[0], ylabel=names[1])
        # From beside each axis through the centre, look across it for points of zero loss.
        seeds = np.linspace((0.05, -1.1), (0.05, 1.1), 200)
        across = [(seeds, np.array([True, False])), (seeds[:, ::-1], np.array([False, True]))]
        minima = np.vstack([_solved(outputs, centre + starts, moving) for starts, moving in across])
        axes.plot(*minima.T, "s", color=INK, markersize=1.6)
        axes.plot([], [], color=INK, linewidth=2.6, label="zero loss")
        for chosen, look in (
            (caught, {"color": RED, "linewidth": 1.6, "label": "runs with one common limit"}),
            (~caught, {"color": GREY, "linewidth": 1, "linestyle": "--", "label": "other runs"}),
        ):
            if chosen.any():
                ended = np.concatenate([runs[:, chosen], np.full((1, chosen.sum(), 2), np.nan)])
                axes.plot(*ended.transpose(2, 1, 0).reshape(2, -1), **look)
                axes.plot(*ring[chosen].T, "o", color=look["color"], markersize=4)
        axes.plot(*centre, "o", color=RED, markeredgecolor="white", markersize=11, label="that limit")
        axes.set(xlim=centre[0] + [-1.1, 1.1], ylim=centre[1] + [-1.1, 1.1])
        axes.locator_params(nbins=5)
        add_legend(figure)
        yield figure


def _on_plane(problem: Problem) -> tuple[Batch, list[str]]:
    """The outputs as a function of two single weights, or else of two inputs, and the names of those."""
    weights = list(problem.weights.values())
    in_weights = [tensor.size for tensor in weights] == [1, 1]
    require(in_weights or problem.inputs == 2, "a plane needs a network with two single weights, or with two inputs")

    def outputs(points: np.ndarray) -> np.ndarray:
        given = {problem.x: points}
        if in_weights:
            given = {problem.x: np.zeros((1, problem.inputs)), weights[0]: points[:, :1], weights[1]: points[:, 1:]}
        return np.broadcast_to(run(problem.network, Plain(), given), (len(points), problem.network.size))

    return outputs, list(problem.weights) if in_weights else ["u", "v"]


def _fit_of(claim: Claim) -> Fit:
    require(claim.statement["verdict"] == "yes", "the claim says that there is no interpolant")
    fit = Fit.read(claim.problem, Field(claim.statement, "statement"))
    require(max(fit.size, fit.equations) <= _MOST_WEIGHTS, f"it takes at most {_MOST_WEIGHTS} weights and equations")
    return fit


def _values(fit: Fit, root: Node, weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """For each row of weights, the root at all the inputs, end to end."""
    given = {fit.problem.x: np.tile(inputs, (len(weights), 1)), **fit.split(np.repeat(weights, len(inputs), axis=0))}
    values = np.broadcast_to(run(root, Plain(), given), (len(weights) * len(inputs), root.size))
    return values.reshape(len(weights), -1)


def _misfit(fit: Fit) -> Batch:
    inputs, labels = np.split(fit.table(Plain()), [fit.problem.inputs], axis=1)
    return lambda weights: _values(fit, fit.problem.network, weights, inputs) - labels.ravel()


def _slopes(function: Batch, points: np.ndarray) -> np.ndarray:
    """A Jacobian for each point, by central differences."""
    size, step = points.shape[1], 1e-6
    moved = points[:, None, None] + step * np.array([np.eye(size), -np.eye(size)])
    values = function(moved.reshape(-1, size)).reshape(len(points), 2, size, -1)
    return (values[:, 0] - values[:, 1]).swapaxes(1, 2) / (2 * step)


def _solved(function: Batch, points: np.ndarray, moving: np.ndarray | bool = True) -> np.ndarray:
    """Zeros near the points, by Gauss-Newton steps in the coordinates that may move. NaN where none was found."""
    for _ in range(40):
        values = np.nan_to_num(function(points))
        if np.abs(values).max() < 1e-14:
            break
        inverse = np.linalg.pinv(np.nan_to_num(_slopes(function, points)) * moving, rcond=1e-8)
        points = points - np.clip(np.einsum("bpk,bk->bp", inverse, values), -2, 2)
    found = np.abs(function(points)).max(axis=1, keepdims=True) < 1e-12
    return np.where(found, points, np.nan)
