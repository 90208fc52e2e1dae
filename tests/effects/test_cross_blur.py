import numpy as np
import pytest

from support.pictures import noise, run
from support.reduced import tapped


@pytest.mark.parametrize(("step", "base"), [(1, 1), (2.5, 1), (1, 4)])
def test_it_is_a_cross_of_thirteen_taps_floored_at_zero(step, base):
    source = noise(40, 30) ** 4
    arm = [0.32**3, 0.32**2, 0.32, 0, 0.32, 0.32**2, 0.32**3]
    total = (base - 1.820672) * source + tapped(source, arm, step, 0) + tapped(source, arm, 0, step)
    result = run(source, "cross_blur", step=step, base=base)
    np.testing.assert_allclose(result, (total / base).clip(0), atol=2e-3)
