"""The two regressions behind the relevance weights, by Newton's method with a ridge penalty."""

import numpy as np

_STEPS = 10


def fit_ranking(groups: list[tuple[np.ndarray, np.ndarray, float]], ridge: float) -> np.ndarray:
    """Each group is one question: its candidates' features, which of them are right, and its weight."""
    features, right = (np.concatenate([group[part] for group in groups]) for part in (0, 1))
    sizes = [len(group[1]) for group in groups]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(groups)), sizes)
    importance = np.array([group[2] for group in groups])[owner]

    def group_sum(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts)[owner]

    weights = np.zeros(features.shape[1])
    for _ in range(_STEPS):
        odds = np.exp(features @ weights)
        chosen, wanted = odds / group_sum(odds), odds * right / group_sum(odds * right)
        centred = features - group_sum(features * chosen[:, None])
        curve = (centred.T * chosen * importance) @ centred + ridge * np.eye(len(weights))
        weights -= np.linalg.solve(curve, importance * (chosen - wanted) @ features + ridge * weights)
    return weights


def fit_logistic(features: np.ndarray, right: np.ndarray, importance: np.ndarray, ridge: float) -> np.ndarray:
    """One weight a feature, and then the bias."""
    features = np.c_[features, np.ones(len(features))]
    weights = np.zeros(features.shape[1])
    penalty = np.diag([ridge] * (len(weights) - 1) + [1e-6])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-features @ weights))
        curve = (features.T * (importance * chance * (1 - chance))) @ features + penalty
        weights -= np.linalg.solve(curve, features.T @ (importance * (chance - right)) + penalty @ weights)
    return weights
