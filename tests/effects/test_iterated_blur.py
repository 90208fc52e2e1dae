import numpy as np
import pytest

from support.pictures import noise, run
from support.reduced import iterated


@pytest.mark.parametrize("values", [(3, 0.6, 2), (1, 0.2, 1), (4, 3, 3), (0, 1, 8), (2, 1.3, 4)])
def test_it_is_rounds_of_five_taps_on_a_smaller_picture(values):
    source = noise(61, 43)
    params = dict(zip(("iterations", "spread", "downsample"), values, strict=True))
    result = run(source, "iterated_blur", **params)
    np.testing.assert_allclose(result, iterated(source, *values), atol=3e-3)
