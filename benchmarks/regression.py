"""The two regressions behind the relevance weights, by Newton's method with a ridge penalty."""

import numpy as np

_STEPS = 20


def fit_ranking(groups: list[tuple[np.ndarray, np.ndarray, float]], ridge: float) -> np.ndarray:
    """Each group is one question: its candidates' signals, which of them are right, and its weight."""
    size = groups[0][0].shape[1]
    weights = np.zeros(size)
    for _ in range(_STEPS):
        slope, curve = ridge * weights, ridge * np.eye(size)
        for signals, right, importance in groups:
            odds = np.exp(signals @ weights)
            chosen, wanted = odds / odds.sum(), odds * right / (odds * right).sum()
            centred = signals - chosen @ signals
            slope += importance * (chosen - wanted) @ signals
            curve += importance * (centred.T * chosen) @ centred
        weights -= np.linalg.solve(curve, slope)
    return weights


def fit_logistic(signals: np.ndarray, right: np.ndarray, importance: np.ndarray, ridge: float) -> np.ndarray:
    """One weight a signal, and then the bias."""
    signals = np.c_[signals, np.ones(len(signals))]
    weights = np.zeros(signals.shape[1])
    penalty = np.diag([ridge] * (len(weights) - 1) + [1e-6])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-signals @ weights))
        curve = (signals.T * (importance * chance * (1 - chance))) @ signals + penalty
        weights -= np.linalg.solve(curve, signals.T @ (importance * (chance - right)) + penalty @ weights)
    return weights
