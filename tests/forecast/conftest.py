import pytest


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture
def forecast(coordinator, repo):
    """`get_forecast` with no agent, and each finding as `kind branch branch path:line`."""

    def ask(*refs, repo=repo, **arguments):
        report = coordinator.call("get_forecast", workspace=str(repo.root), refs=refs, **arguments)
        found = [
            f"{row['kind']} {' '.join(row['branches'])} {row['path']}:{row['line']}"
            for row in report["conflicts"]
        ]
        return report | {"found": found, "said": " ".join(report["caveats"])}

    return ask
