"""Spectra at the ends of the range, from the LAPACK that Python brings. Its builds have gone wrong
where the system's, which the tests in C use, has not."""

import numpy as np
import pytest
import tenon as tn

ORDER = 110  # past the sizes that Tenon keeps for itself


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
@pytest.mark.parametrize("exponent", [-1000, -460, 460, 1000])
@pytest.mark.parametrize("function", ["eigvals", "eigvalsh", "svdvals"])
def test_a_spectrum_scales_with_its_matrix(function, exponent, dtype):
    second_difference = 2 * np.eye(ORDER) - np.eye(ORDER, k=1) - np.eye(ORDER, k=-1)
    exact = 2 - 2 * np.cos(np.arange(1, ORDER + 1) * np.pi / (ORDER + 1))
    x = tn.asarray((second_difference * 2.0**exponent).astype(dtype))
    found = np.asarray(getattr(tn.linalg, function)(x)) * 2.0**-exponent
    np.testing.assert_allclose(np.sort(found), exact, rtol=0, atol=1e-13)


@pytest.mark.parametrize("phase", [1.0, 1j])
@pytest.mark.parametrize("exponent", [-1060, -460, -100, 460])
def test_repeated_eigenvalues_have_vectors_at_any_scale(exponent, phase):
    permutation = phase * np.eye(ORDER)[np.random.default_rng(0).permutation(ORDER)]
    vectors = np.asarray(tn.linalg.eig(tn.asarray(permutation * 2.0**exponent)).eigenvectors)
    images = permutation @ vectors
    values = np.vecdot(vectors, images, axis=0)
    np.testing.assert_allclose(abs(values), 1, rtol=0, atol=1e-13)
    np.testing.assert_allclose(images, vectors * values, rtol=0, atol=1e-13)
