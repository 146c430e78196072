from itertools import count

import pytest

from learning.errors import SirlError
from sirl_desktop.exchange.trajectories.importer import import_study
from sirl_desktop.exchange.trajectories.options import ImportOptions
from tests.sirl_desktop.importing.samples import URDF, pool_of


@pytest.fixture
def crane(tmp_path):
    (tmp_path / "crane.urdf").write_text(URDF)
    return str(tmp_path / "crane.urdf")


@pytest.fixture
def imported(tmp_path, crane):
    """Makes a study, by default with the crane, and returns its pool as stored."""
    numbers = count()

    def run(*paths, **options):
        run.folder = tmp_path / "studies" / str(next(numbers))
        run.account = "\n".join(
            import_study(run.folder, ImportOptions.of({"trajectories": paths, "robot": crane} | options))
        )
        return pool_of(run.folder)

    return run


@pytest.fixture
def refused(tmp_path, imported):
    """The message of an import that must fail, and leave nothing."""

    def run(*paths, **options):
        before = set(tmp_path.rglob("*"))
        with pytest.raises(SirlError) as caught:
            imported(*paths, **options)
        assert set(tmp_path.rglob("*")) == before
        return str(caught.value)

    return run
