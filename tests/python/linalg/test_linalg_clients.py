"""scikit-learn and SciPy compute with tenon.linalg, and give what they give on NumPy's arrays."""

import numpy as np
import pytest
import sklearn
import tenon as tn
from drawing import assert_same
from scipy.spatial.transform import Rotation
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

RNG = np.random.default_rng(0)
LABELS = np.arange(60) % 3
SAMPLES = RNG.normal(size=(60, 5)) * [5, 4, 3, 2, 1] + 4 * np.eye(3, 5)[LABELS]
TARGETS = SAMPLES @ RNG.normal(size=(5, 2)) + RNG.normal(size=(60, 2))


def compare(program, dtype, *values):
    values = [x.astype(dtype) if x.dtype.kind == "f" else x for x in values]
    with sklearn.config_context(array_api_dispatch=True):
        got, expected = program(*map(tn.asarray, values)), program(*values)
    for x, y in zip(got, expected, strict=True):
        assert_same(x, y, ulps=1000, scale=float(np.max(np.abs(y))))


@pytest.fixture(params=["float32", "float64"])
def dtype(request):
    return request.param


@pytest.mark.parametrize("solver", ["full", "covariance_eigh", "randomized"])
def test_pca(solver, dtype):
    def program(x):
        pca = PCA(3, svd_solver=solver, power_iteration_normalizer="QR", random_state=0).fit(x)
        scores = pca.transform(x)
        fitted = pca.components_, pca.explained_variance_, pca.get_precision()
        return *fitted, scores, pca.inverse_transform(scores), pca.score_samples(x)

    compare(program, dtype, SAMPLES)


def test_ridge(dtype):
    def program(x, y):
        ridge = Ridge(alpha=0.5, solver="svd").fit(x, y)
        return ridge.coef_, ridge.intercept_, ridge.predict(x)

    compare(program, dtype, SAMPLES, TARGETS)


def test_linear_discriminant_analysis(dtype):
    def program(x, y):
        lda = LinearDiscriminantAnalysis().fit(x, y)
        # The sign of each discriminant is as free as a singular vector's.
        return lda.coef_, lda.predict(x), lda.predict_proba(x), abs(lda.transform(x))

    compare(program, dtype, SAMPLES, LABELS)


def test_rotations():
    def program(vectors, points, skewed):
        turns = Rotation.from_rotvec(vectors)
        aligned, distance = Rotation.align_vectors(turns[0].apply(points) + 0.1, points)
        return (
            turns.as_matrix(),
            turns.as_euler("zyx"),
            turns.apply(points),
            (turns * turns[0].inv()).as_rotvec(),
            turns.magnitude(),
            turns.mean().as_matrix(),
            Rotation.from_matrix(turns.as_matrix() + skewed).as_quat(canonical=True),
            aligned.as_matrix(),
            distance,
        )

    vectors, points = RNG.normal(size=(2, 8, 3))
    compare(program, "float64", vectors / 2, points, RNG.normal(size=(8, 3, 3)) / 20)
