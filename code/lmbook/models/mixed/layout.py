"""Arrange the random effects so that most of them can be eliminated in small blocks.

Two effects of different groups of one factor never share a row, so that factor's part of Z'Z is
block diagonal. Eliminating it leaves the same true of any factor in which it is nested. We
therefore sort the terms into *layers*, a chain of ever coarser factors such as leaf, plant and
plot, and a *dense* remainder for those that cross the chain. A term that lies within a layer's
groups, as ``subject:task`` does within ``subject``, just widens that layer's blocks.

The vector of all effects, b = Λu, holds each layer group by group, and then the dense part. Λ
repeats one k × k block for every group of a term, and θ lists those blocks' entries.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, sparse

MOST_CROSSED = 5000
MOST_PARAMETERS = 120
MOST_CELLS = 100_000_000
_WIDEST_GUEST = 24


@dataclass
class Term:
    """One random term: its k columns, and each row's group, numbered from 0."""

    design: np.ndarray
    codes: np.ndarray

    def __post_init__(self) -> None:
        self.count, self.width = int(self.codes.max()) + 1, self.design.shape[1]
        # Orthonormal columns leave the model as it is, and make θ blind to units and origins.
        triangle = np.linalg.qr(self.design, mode="r") / np.sqrt(len(self.codes))
        self.whitener = linalg.solve_triangular(triangle, np.eye(self.width))
        self.example = np.empty(self.count, dtype=int)
        self.example[self.codes] = np.arange(len(self.codes))

    def parents(self, other: "Term") -> np.ndarray:
        """For each group, the group of ``other`` that holds one of its rows."""
        return other.codes[self.example]

    def lies_within(self, other: "Term") -> bool:
        return bool((self.parents(other)[self.codes] == other.codes).all())

    @cached_property
    def imbalance(self) -> float:
        """How much Z'Z varies among the groups: for an intercept, their sizes' SD over the mean."""
        columns = (self.design @ self.whitener).T
        variance = sum(np.bincount(self.codes, a * b).var() for a in columns for b in columns)
        return np.sqrt(variance / self.width) * self.count / len(self.codes)


@dataclass
class Layer:
    """A factor whose groups are eliminated one block at a time."""

    slots: np.ndarray
    """Groups × k: where its effects are in the vector of all effects."""
    pattern: np.ndarray
    """k × k: which element of θ each entry of a block of Λ is, with −1 for zero."""
    parents: np.ndarray
    """Each group's group in the next layer."""
    above: np.ndarray
    """For each group, the slots of the groups that hold it in all later layers."""

    def __post_init__(self) -> None:
        self.span = slice(self.slots[0, 0], self.slots[-1, -1] + 1)

    @cached_property
    def to_parents(self) -> sparse.csc_array:
        return _adder(self.parents, self.parents.max() + 1)

    @cached_property
    def to_above(self) -> sparse.csc_array:
        return _adder(self.above.ravel(), self.above.max() + 1)


@dataclass
class Products:
    """The entries of a symmetric matrix at the places where Z'WZ need not be zero."""

    near: np.ndarray
    """For each group of the first layer, the layers' columns against themselves."""
    far: np.ndarray
    """For each such group, the layers' columns against the dense ones."""
    dense: np.ndarray

    @cached_property
    def far_rows(self) -> np.ndarray | sparse.csr_array:
        """``far`` as a matrix, which is sparse where that pays."""
        groups, near, dense = self.far.shape
        rows = self.far.reshape(groups * near, dense)
        return sparse.csr_array(rows) if rows.size > 20 * np.count_nonzero(rows) + 1e4 else rows


class Layout:
    """Z, whitened and in the order of elimination, and where θ goes in Λ."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        ends = np.cumsum([0] + [term.width**2 for term in terms])
        self.patterns = [
            first + np.arange(term.width**2).reshape(term.width, -1)
            for first, term in zip(ends, terms, strict=False)
        ]
        self.identity = np.concatenate([np.eye(term.width) for term in terms], axis=None)
        self.theta_size = len(self.identity)
        self.parameter_count = sum(term.width * (term.width + 1) // 2 for term in terms)

        homes, crossed = _arrange(terms)
        self._place(homes, crossed)
        self._check_size()
        values = np.hstack([term.design @ term.whitener for term in terms])
        slots = np.hstack([at[term.codes] for at, term in zip(self.slots, terms, strict=True)])
        self.z = _by_rows(values, slots, self.size)
        self.z_transposed = self.z.T
        self._pairs = self._pair_up(values, self._columns[slots], terms[homes[0][0]].codes)
        self._pairs_transposed = self._pairs.T

        entries = [
            (slots[:, row], slots[:, column], np.full(len(slots), pattern[row, column]))
            for slots, pattern in zip(self.slots, self.patterns, strict=True)
            for row, column in np.ndindex(pattern.shape)
        ]
        self.root_rows, self.root_columns, self.root_parameters = np.hstack(entries)

    @cached_property
    def dense_root(self) -> sparse.coo_array:
        """The dense effects' part of Λ, holding positions in θ in place of values."""
        inside = self.root_rows >= self.dense_start
        places = np.array([self.root_rows, self.root_columns])[:, inside] - self.dense_start
        return sparse.coo_array((self.root_parameters[inside], tuple(places)))

    def _place(self, homes: list[list[int]], crossed: list[int]) -> None:
        """Give every effect its slot, and its column among those that one row can reach."""
        places: dict[int, np.ndarray] = {}
        blocks, self.size = [], 0
        for members in homes:
            host, patterns, width = self.terms[members[0]], [], 0
            seats = {}
            for member in members:
                term = self.terms[member]
                rank = _rank_within(term.parents(host))
                seats[member] = width + rank[:, None] * term.width + np.arange(term.width)
                patterns += [self.patterns[member] + 1] * (rank.max() + 1)
                width = seats[member].max() + 1
            slots = self.size + np.arange(host.count * width).reshape(-1, width)
            for member in members:
                places[member] = slots[self.terms[member].parents(host), :1] + seats[member]
            blocks.append((host, slots, linalg.block_diag(*patterns) - 1))
            self.size += slots.size

        self.layers = []
        for depth, (host, slots, pattern) in enumerate(blocks):
            later = blocks[depth + 1 :]
            above = np.hstack([slots[:, :0], *(at[host.parents(up)] for up, at, _ in later)])
            parents = host.parents(later[0][0]) if later else np.zeros(0, dtype=int)
            self.layers.append(Layer(slots, pattern, parents, above))

        self.dense_start = self.size
        for member in crossed:
            term = self.terms[member]
            places[member] = self.size + np.arange(term.count * term.width).reshape(-1, term.width)
            self.size += places[member].size
        self.slots = [places[member] for member in range(len(self.terms))]

        first = self.layers[0]
        reached = np.hstack([first.slots, first.above])
        self._shape = (*reached.shape, self.size - self.dense_start)
        self._columns = np.arange(self.size) - self.dense_start + reached.shape[1]
        self._columns[reached] = np.arange(reached.shape[1])

    def _check_size(self) -> None:
        groups, near, dense = self._shape
        per_row = sum(term.width for term in self.terms) ** 2
        cells = max(groups * near * (near + dense), len(self.terms[0].codes) * per_row)
        for found, most, what in [
            (self.parameter_count, MOST_PARAMETERS, "variances and correlations"),
            (dense, MOST_CROSSED, "random effects that cross the largest grouping"),
            (cells, MOST_CELLS, "products of random-effect columns"),
        ]:
            if found > most:
                raise ValueError(
                    f"This model is too large: it has {found:,} {what}, and the limit is "
                    f"{most:,}. Use fewer random terms, or R's lme4 or Julia's MixedModels."
                )

    def _pair_up(
        self, values: np.ndarray, columns: np.ndarray, group: np.ndarray
    ) -> sparse.csr_array:
        """The matrix whose row i is zᵢzᵢ', flattened as ``Products`` are."""
        groups, near, dense = self._shape
        self._cuts = np.cumsum([groups * near * near, groups * near * dense, dense * dense])
        left, right, base = columns[:, :, None], columns[:, None, :], group[:, None, None] * near
        low, high = np.minimum(left, right), np.maximum(left, right)
        mixed = (low < near) & (high >= near)
        places = np.select(
            [high < near, mixed],
            [(base + left) * near + right, self._cuts[0] + (base + low) * dense + high - near],
            self._cuts[1] + (left - near) * dense + right - near,
        )
        # ``far`` stands for itself and its transpose, so both halves of a pair land there.
        products = values[:, :, None] * values[:, None, :] / (1 + mixed)
        return _by_rows(products, places, self._cuts[2])

    def products(self, weights: np.ndarray) -> Products:
        """Z'WZ."""
        groups, near, dense = self._shape
        flat, (first, second, _) = self._pairs_transposed @ weights, self._cuts
        return Products(
            flat[:first].reshape(groups, near, near),
            flat[first:second].reshape(groups, near, dense),
            flat[second:].reshape(dense, dense),
        )

    @cached_property
    def unweighted(self) -> Products:
        """Z'Z."""
        return self.products(np.ones(self.z.shape[0]))

    def row_forms(self, matrix: Products) -> np.ndarray:
        """zᵢ' M zᵢ for each row i."""
        parts = matrix.near, 2 * matrix.far, matrix.dense
        return self._pairs @ np.concatenate(parts, axis=None)

    def root_gradient(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The gradient in θ of the trace of left' Λ right."""
        terms = np.einsum("ij,ij->i", left[self.root_rows], right[self.root_columns])
        return np.bincount(self.root_parameters, terms)

    def root_changes(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """The derivative of left' Λ right in each element of θ."""
        entries = self.root_parameters == np.arange(self.theta_size)[:, None]
        return np.array(
            [left[self.root_rows[at]].T @ right[self.root_columns[at]] for at in entries]
        )

    def covariance_images(self, probes: np.ndarray) -> np.ndarray:
        """ZΣZ' times ``probes``, for each Σ in a basis of those that are allowed."""
        sums, images = self.z_transposed @ probes, []
        for slots in self.slots:
            for first, second in combinations_with_replacement(slots.T, 2):
                swapped = np.zeros_like(sums)
                swapped[first], swapped[second] = sums[second], sums[first]
                images.append(self.z @ swapped)
        return np.array(images)

    def roots(self, theta: np.ndarray) -> list[np.ndarray]:
        """Each term's block of Λ, for the whitened columns."""
        return [theta[pattern] for pattern in self.patterns]


def _arrange(terms: Sequence[Term]) -> tuple[list[list[int]], list[int]]:
    """The terms of each layer, its own factor first, and the fewest effects left to be dense."""
    finest_first = sorted(range(len(terms)), key=lambda member: -terms[member].count)
    within = [[term is other or term.lies_within(other) for other in terms] for term in terms]

    def fits_in(guest: int, host: int) -> bool:
        copies = np.bincount(terms[guest].parents(terms[host])).max()
        return within[guest][host] and (copies == 1 or copies * terms[guest].width <= _WIDEST_GUEST)

    def starting_from(first: int) -> tuple[list[list[int]], list[int]]:
        homes, others = [[first]], []
        crossed: list[int] = []
        for member in finest_first:
            if within[homes[-1][0]][member] and not within[member][homes[-1][0]]:
                homes.append([member])
            elif member != first:
                others.append(member)
        for member in others:
            next((home for home in homes if fits_in(member, home[0])), crossed).append(member)
        return homes, crossed

    plans = map(starting_from, finest_first)
    return min(plans, key=lambda plan: sum(terms[at].count * terms[at].width for at in plan[1]))


def _rank_within(parents: np.ndarray) -> np.ndarray:
    """0 for the first child of each parent, 1 for the second, and so on."""
    order = np.argsort(parents, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order)) - np.searchsorted(parents[order], parents[order])
    return rank


def _by_rows(values: np.ndarray, places: np.ndarray, width: int) -> sparse.csr_array:
    """A sparse matrix with equally many entries in every row."""
    starts = np.arange(len(values) + 1) * values[0].size
    return sparse.csr_array((values.ravel(), places.ravel(), starts), (len(values), width))


def _adder(targets: np.ndarray, size: int) -> sparse.csc_array:
    """The matrix that adds each row of its operand into the row that ``targets`` names."""
    count = len(targets)
    return sparse.csc_array((np.ones(count), targets, np.arange(count + 1)), (size, count))
