from tests.support.history import Contest, violations


def test_three_coordinators_never_grant_twice_while_the_database_restarts(clones, postgres):
    coordinators = [clone.coordinator for clone in clones(3, postgres.new_database())]
    with Contest(coordinators, scope="repository") as contest:
        for coordinator in coordinators:
            contest.until_grants(10)
            postgres.stop()
            postgres.start()
            contest.until_grants(10)
            coordinator.restart()
        contest.until_grants(10)
    assert any(step.outcome is None for step in contest.history)
    assert violations(contest.history) == []
