import pytest


@pytest.fixture
def coordinator(in_process):
    return in_process
