"""A program's own CUDA works as it does without the package, beside calls on the same card."""

import importlib.util
import os

import pytest

pytestmark = pytest.mark.skipif("BREAKEVEN_BACKEND" in os.environ, reason="it needs a real card")

SUM_ON_THE_CARD = {
    "cupy": "import cupy; return int(cupy.arange(5).sum())",
    "torch": "import torch; return int(torch.arange(5, device='cuda').sum())",
}


@pytest.mark.parametrize("library", SUM_ON_THE_CARD)
def test_in_a_worker_forked_after_our_calls_and_then_between_them(python, library):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed")
    program = python.script(f"""
        import multiprocessing

        def own(_=None):
            {SUM_ON_THE_CARD[library]}

        def both(_):
            return own(), work(), own()

        first = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(both, [0]) == [(10, first, 10)]
        assert both(0) == (10, first, 10)
    """)
    python("-m", "breakeven", program)
    assert len(python.on_device()) == 3 * 4
