"""Draws from a posterior whose parameters have standard normal priors.

This is split Hamiltonian Monte Carlo (Shahbaba, Lan, Johnson and Neal 2014). The motion under the
normal approximation at the mode is solved exactly, and only the remainder is stepped through, so
short chains suffice. Many run side by side, as the columns of an array.
"""

from collections.abc import Callable

import numpy as np

# From parameters by chains to each chain's log likelihood, and its gradient.
Likelihood = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]

_CHAINS, _WARM_UP = 100, 3
_FEWEST_STEPS, _MOST_STEPS = 3, 24
_LEAST_ACCEPTED = 0.6
_NEWTON_STEPS, _DIFFERENCE = 25, 1e-4


def sample(
    likelihood: Likelihood, n_parameters: int, n_draws: int, random: np.random.Generator
) -> np.ndarray:
    """Parameters by draws.

    Examples
    --------
    >>> def saw_two(mean):  # with a variance of 1, so the posterior's mean is 1
    ...     return -0.5 * (mean[0] - 2) ** 2, 2 - mean
    >>> float(sample(saw_two, 1, 4000, np.random.default_rng(0)).mean().round(1))
    1.0
    """
    mode, root = _normal_approximation(likelihood, n_parameters)

    def remainder(standardised: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value, gradient = _log_posterior(likelihood, mode + root @ standardised)
        return value + (standardised**2).sum(axis=0) / 2, root @ gradient + standardised

    position = np.zeros((n_parameters, _CHAINS))
    state: tuple[np.ndarray, ...] = (position, *remainder(position))
    n_steps, kept = _FEWEST_STEPS, []
    for iteration in range(_WARM_UP + -(-n_draws // _CHAINS)):
        state, accepted = _transition(remainder, state, n_steps, random)
        if iteration >= _WARM_UP:
            kept.append(state[0])
        elif accepted < _LEAST_ACCEPTED:
            n_steps = min(2 * n_steps, _MOST_STEPS)
    return mode + root @ np.hstack(kept)[:, :n_draws]


def _log_posterior(likelihood: Likelihood, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    with np.errstate(all="ignore"):  # a chain that runs off gets NaN, and is rejected
        value, gradient = likelihood(parameters)
    return value - (parameters**2).sum(axis=0) / 2, gradient - parameters


def _normal_approximation(likelihood: Likelihood, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The mode by Newton's method, and the root of a covariance no wider than the prior's."""
    mode, lengths = np.zeros((n, 1)), np.append(0.5 ** np.arange(10), 0)
    nudges = np.hstack([np.zeros((n, 1)), _DIFFERENCE * np.eye(n)])
    for _ in range(_NEWTON_STEPS):
        values, gradients = _log_posterior(likelihood, mode + nudges)
        hessian = (gradients[:, 1:] - gradients[:, :1]) / _DIFFERENCE
        curvatures, axes = np.linalg.eigh(-(hessian + hessian.T) / 2)
        root = (axes / np.sqrt(np.maximum(curvatures, 1))) @ axes.T
        tried = mode + root @ (root @ gradients[:, :1]) * lengths
        reached = _log_posterior(likelihood, tried)[0]
        mode = tried[:, [np.nanargmax(reached)]]
        if np.nanmax(reached) - values[0] < 0.05:
            break
    return mode, root


def _transition(
    remainder: Likelihood, state: tuple[np.ndarray, ...], n_steps: int, random: np.random.Generator
) -> tuple[tuple[np.ndarray, ...], float]:
    """About a quarter turn, after which a normal posterior's draws are independent."""
    position, value, force = state
    momentum = random.standard_normal(position.shape)
    angle = random.uniform(0.6, 1.2, _CHAINS) * np.pi / 2 / n_steps
    cosine, sine = np.cos(angle), np.sin(angle)
    with np.errstate(all="ignore"):
        before = value - (position**2 + momentum**2).sum(axis=0) / 2
        for _ in range(n_steps):
            momentum = momentum + angle / 2 * force
            position, momentum = (
                cosine * position + sine * momentum,
                cosine * momentum - sine * position,
            )
            value, force = remainder(position)
            momentum = momentum + angle / 2 * force
        after = value - (position**2 + momentum**2).sum(axis=0) / 2
    accepted = np.log(random.random(_CHAINS)) < after - before
    proposed = (position, value, force)
    state = tuple(np.where(accepted, new, old) for new, old in zip(proposed, state, strict=True))
    return state, float(accepted.mean())
