import pytest

import vgpu


@pytest.fixture(autouse=True)
def no_fallbacks():
    """A test that passes in NumPy would say nothing of vgpu."""
    vgpu.set_numpy_fallback(False)


@pytest.fixture
def fallbacks(no_fallbacks):
    vgpu.set_numpy_fallback(True)
