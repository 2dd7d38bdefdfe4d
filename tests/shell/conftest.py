import pytest

PRICE = "RATE = 1\nTAX = 2\n"


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture
def project(repo):
    files = {"left.py": "LEFT = 1\n", "right.py": "RIGHT = 1\n", "src/price.py": PRICE}
    repo.commit(files | {".gitignore": "*.env\nlocal/\n"})
    return repo


@pytest.fixture
def alice(window, project):
    return window("alice", LAIN_GATE="off")


@pytest.fixture
def bob(window, project):
    return window("bob", LAIN_GATE="off")
