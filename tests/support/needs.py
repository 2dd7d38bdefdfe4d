"""Skip for want of an outside program, except in CI, which installs them all."""

import os

import pytest


def missing(reason):
    if os.environ.get("LAIN_TEST_NO_SKIPS"):
        pytest.fail(f"{reason}, and LAIN_TEST_NO_SKIPS is set")
    pytest.skip(reason)
