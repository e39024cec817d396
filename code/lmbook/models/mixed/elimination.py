"""Eliminate the random effects: the linear algebra that both kinds of mixed model share.

With A = Z'WZ and Σ = ΛΛ', everything comes from the matrix I + Λ'AΛ: its log determinant, the
derivative of that, and Ω = Λ(I + Λ'AΛ)⁻¹Λ', the covariance of the effects given the data.
Nothing inverts Σ, so a variance of zero is an ordinary point.

For one group of a layer, let A be its own block and R its products with all later effects. Put

    K = Λ(I + Λ'AΛ)⁻¹Λ',    E = I − AK = (I + AΣ)⁻¹.

Eliminating the group adds log|I + AΣ| to the log determinant and takes R'KR from the later
effects' products. What is left after the last layer is factorised densely. Going back, once Ω
is known for the later effects, put N = RΩR'. The group's part of Ω is K + KNK, beside −KRΩ,
and its part of the log determinant's derivative in Σ is EA − ENE'.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack

from .layout import Layer, Layout, Products


class Solution(NamedTuple):
    """Three views of the solution for a right side t, with a row for each effect."""

    effects: np.ndarray
    """b = Ωt."""
    spherical: np.ndarray
    """u, where b = Λu."""
    remainder: np.ndarray
    """a = t − Ab, where u = Λ'a."""


class Elimination:
    """I + Λ'AΛ, factorised for one θ and one A."""

    def __init__(self, layout: Layout, theta: np.ndarray, products: Products) -> None:
        self.layout, entries = layout, np.append(theta, 0)
        self.steps = []
        for layer in layout.layers:
            self.steps.append(step := _LayerStep(layer, entries[layer.pattern], products))
            products = step.reduce(products)
        self.last = _DenseStep(layout, theta, products.dense) if products.dense.size else None
        self.log_determinant = sum(
            step.log_determinant for step in [*self.steps, self.last] if step
        )

    def solve(self, right: np.ndarray) -> Solution:
        """For each column of ``right``, which has a row for each effect."""
        right, dense = right.copy(), slice(self.layout.dense_start, None)
        for step in self.steps:
            step.push(right, dense)
        solution = Solution(*np.empty((3, *right.shape)))
        if self.last:
            for whole, part in zip(solution, self.last.solve(right[dense]), strict=True):
                whole[dense] = part
        for step in reversed(self.steps):
            for whole, part in zip(
                solution, step.pull(right, solution.effects, dense), strict=True
            ):
                whole[step.layer.span] = _stacked(part)
        return solution

    def invert(self, whole: bool) -> tuple[np.ndarray, Products]:
        """The gradient of the log determinant in θ, and Ω if ``whole``."""
        gradient = np.zeros(self.layout.theta_size)
        dense = np.empty((0, 0))
        if self.last:
            gradient, dense = self.last.invert()
        omega = Products(np.empty((0, 0, 0)), np.empty((0, 0, len(dense))), dense)
        for step in reversed(self.steps):
            by_root, omega = step.invert(omega, whole or step is not self.steps[0])
            free = step.layer.pattern >= 0
            gradient += np.bincount(step.layer.pattern[free], by_root[free], len(gradient))
        return gradient, omega

    def inverse_covariance_times(self, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """V⁻¹ times ``columns``, where V = W⁻¹ + ZΣZ', for the ``weights`` that are in A."""
        weighted = columns * weights[:, None]
        effects = self.solve(self.layout.z_transposed @ weighted).effects
        return weighted - weights[:, None] * (self.layout.z @ effects)


def leverage(
    layout: Layout, theta: np.ndarray, design: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """How far each fitted value follows its own observation, with θ held still."""
    elimination = Elimination(layout, theta, layout.products(weights))
    freed = elimination.inverse_covariance_times(design, weights)
    fixed = ((freed @ linalg.pinvh(design.T @ freed)) * freed).sum(axis=1) / weights
    return fixed + weights * layout.row_forms(elimination.invert(whole=True)[1])


class _LayerStep:
    """The elimination of one layer, all its groups at once. R is ``near`` beside ``far``."""

    def __init__(self, layer: Layer, root: np.ndarray, products: Products) -> None:
        self.layer, self.root, k = layer, root, len(root)
        self.own, self.near = products.near[:, :k, :k], products.near[:, :k, k:]
        self.far = products.far[:, :k]
        self.far_rows = _stacked(self.far) if self.near.size else products.far_rows
        inflated = np.eye(k) + root.T @ self.own @ root
        if k == 1:  # Many times quicker than LAPACK on thousands of 1 × 1 matrices.
            self.e, self.log_determinant = 1 / inflated, np.log(inflated).sum()
            self.to_spherical = self.e * root
            self.k = self.to_spherical * root
        else:  # Inverting I + AΣ itself would lose twice the digits when Σ is large and singular.
            self.log_determinant = np.linalg.slogdet(inflated)[1].sum()
            self.to_spherical = np.linalg.inv(inflated) @ root.T
            self.k = root @ self.to_spherical
            self.e = np.eye(k) - self.own @ self.k

    def reduce(self, products: Products) -> Products:
        """The later effects' products, less R'KR."""
        near, far, dense, k = products.near, products.far, products.dense, len(self.root)
        if dense.size:
            dense = dense - self.far_rows.T @ _stacked(self.k @ self.far)
        if self.near.size:
            near_k = self.near.mT @ self.k
            near = self._sum_by_parent(near[:, k:, k:] - near_k @ self.near)
            far = self._sum_by_parent(far[:, k:] - near_k @ self.far)
        return Products(near, far, dense)

    def push(self, right: np.ndarray, dense: slice) -> None:
        """Take R'Kt from the later effects' right side, in place."""
        if self.layer.span.stop == len(right):
            return
        shrunk = self.k @ right[self.layer.span].reshape(*self.layer.slots.shape, -1)
        right[dense] -= self.far_rows.T @ _stacked(shrunk)
        if self.near.size:
            right[: dense.start] -= self.layer.to_above @ _stacked(self.near.mT @ shrunk)

    def pull(self, right: np.ndarray, effects: np.ndarray, dense: slice) -> Solution:
        """This layer's solution, given the later ``effects``."""
        own = (right[self.layer.span] - self.far_rows @ effects[dense]).reshape(
            *self.layer.slots.shape, -1
        )
        if self.near.size:
            own -= self.near @ effects[self.layer.above]
        spherical = self.to_spherical @ own
        return Solution(self.root @ spherical, spherical, self.e @ own)

    def invert(self, later: Products, extend: bool) -> tuple[np.ndarray, Products]:
        """The log determinant's derivative in this layer's Λ, and Ω, with this layer if asked."""
        groups = len(self.own)
        if self.near.size:
            near, far = later.near[self.layer.parents], later.far[self.layer.parents]
        else:
            near, far = np.empty((groups, 0, 0)), np.empty((groups, 0, len(later.dense)))
        r_omega_near = self.near @ near + self.far @ far.mT
        r_omega_far = (self.far_rows @ later.dense).reshape(self.far.shape)
        if self.near.size:
            r_omega_far += self.near @ far
        n = r_omega_near @ self.near.mT + r_omega_far @ self.far.mT
        by_root = 2 * (self.e @ (self.own - n @ self.e.mT)).sum(axis=0) @ self.root
        if not extend:
            return by_root, later
        beside = -self.k @ r_omega_near
        own = np.concatenate([self.k + self.k @ n @ self.k, beside], axis=2)
        near = np.concatenate([own, np.concatenate([beside.mT, near], axis=2)], axis=1)
        far = np.concatenate([-self.k @ r_omega_far, far], axis=1)
        return by_root, Products(near, far, later.dense)

    def _sum_by_parent(self, blocks: np.ndarray) -> np.ndarray:
        sums = self.layer.to_parents @ blocks.reshape(len(blocks), -1)
        return sums.reshape(len(sums), *blocks.shape[1:])


class _DenseStep:
    """Cholesky's factorisation of C = I + Λ'SΛ, where S is what the layers leave."""

    def __init__(self, layout: Layout, theta: np.ndarray, products: np.ndarray) -> None:
        self.layout, self.products = layout, products
        pattern = layout.dense_root
        if len(products) > 64:
            self.root = sparse.coo_array((theta[pattern.data], pattern.coords), pattern.shape)
        else:  # Making a sparse matrix would take longer than all the arithmetic.
            self.root = np.zeros(pattern.shape)
            self.root[pattern.coords] = theta[pattern.data]
        self.root_transposed = self.root.T
        self.root_products = self.root_transposed @ products
        inflated = self.root_transposed @ self.root_products.T
        inflated.flat[:: len(inflated) + 1] += 1
        self.factor = linalg.cholesky(inflated.T, lower=True, overwrite_a=True, check_finite=False)
        self.log_determinant = 2 * np.log(self.factor.diagonal()).sum()

    def solve(self, right: np.ndarray) -> Solution:
        spherical = lapack.dpotrs(self.factor, self.root_transposed @ right, lower=True)[0]
        effects = self.root @ spherical
        return Solution(effects, spherical, right - self.products @ effects)

    def invert(self) -> tuple[np.ndarray, np.ndarray]:
        """The log determinant's gradient in θ, from 2SΛC⁻¹, and Ω = ΛC⁻¹Λ'."""
        half = lapack.dpotri(self.factor, lower=True)[0]
        inverse = half + half.T
        inverse.flat[:: len(inverse) + 1] /= 2
        pattern = self.layout.dense_root
        terms = np.einsum("ij,ij->i", self.root_products.T[pattern.row], inverse[pattern.col])
        gradient = 2 * np.bincount(pattern.data, terms, self.layout.theta_size)
        return gradient, self.root @ (self.root @ inverse).T


def _stacked(blocks: np.ndarray) -> np.ndarray:
    groups, rows, columns = blocks.shape
    return blocks.reshape(groups * rows, columns)
