import breakeven
import pytest
from breakeven import _jobs, _native, _scipy, _scipy_functions, _stacks
from running import Runner


@pytest.fixture(autouse=True)
def turned_off():
    yield
    breakeven.uninstall()


@pytest.fixture
def python(tmp_path):
    return Runner(tmp_path)


@pytest.fixture
def finished(monkeypatch):
    """The results of the jobs that the device has run."""
    results = []

    def job(routine, finish, *operands, **named):
        def note(rank):
            results.append(finish(rank))
            return results[-1]

        return _native.Job(routine, note, *operands, **named)

    for module in (_jobs, _scipy, _scipy_functions, _stacks):
        monkeypatch.setattr(module, "Job", job)
    return results
