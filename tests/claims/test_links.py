import itertools
import os

from lain_server.common.links import resolved


def test_every_spelling_resolves_as_realpath_does(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "link").symlink_to("folder")
    (tmp_path / "folder/link").symlink_to("../missing")
    parts = ["folder", "link", "missing", ".", "..", ""]
    for base in (str(tmp_path), f"/{tmp_path}", "", "."):
        for spelling in itertools.product(parts, repeat=3):
            path = "/".join([base, *spelling])
            assert resolved(path) == os.path.realpath(path)
