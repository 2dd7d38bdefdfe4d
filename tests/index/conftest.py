from contextlib import closing

import pytest

from lain_server.index.cookies import CookieWatcher
from lain_server.index.service import Indexes
from lain_server.index.tracker import best_watcher
from lain_server.index.watching import ScanningWatcher


@pytest.fixture(
    params=[best_watcher, CookieWatcher, lambda checkout: ScanningWatcher(checkout.root)],
    ids=["best watcher", "cookies", "scanning"],
)
def watcher(request):
    return request.param


@pytest.fixture
def indexes(tmp_path):
    with closing(Indexes(tmp_path / "home")) as indexes:
        yield indexes


@pytest.fixture
def either_indexes(tmp_path, watcher):
    with closing(Indexes(tmp_path / "home", watcher)) as indexes:
        yield indexes
