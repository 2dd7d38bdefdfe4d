"""One agent that claims and releases until its stdin closes, printing each call as it ends.

Usage: contender.py PORT SEED IDENTITY_JSON SCOPE
"""

import http.client
import json
import random
import select
import sys
import time

PATHS = ["a.sql", "b.sql", "c.sql"]
RETRY_SECS = 0.02


def call(tool, **arguments):
    """The tool's result, or None when it is unknown whether the call took effect."""
    params = {"name": tool, "arguments": identity | arguments}
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    try:
        connection.request(
            "POST", "/mcp", json.dumps({"id": 1, "method": "tools/call", "params": params})
        )
        result = json.load(connection.getresponse())["result"]
    except (OSError, http.client.HTTPException, ValueError):
        return None
    finally:
        connection.close()
    return None if result["isError"] else json.loads(result["content"][0]["text"])


def recorded(action, tool, paths, **arguments):
    began = time.monotonic_ns()
    result = call(tool, **arguments)
    if result is None:
        outcome = None
    elif action == "claim":
        outcome = bool(result["granted"])
    else:
        outcome = action == "release" or set(paths) <= {row["path"] for row in result}
    print(
        json.dumps([identity["agent_id"], action, paths, began, time.monotonic_ns(), outcome]),
        flush=True,
    )
    return outcome


def is_told_to_stop(patience=0):
    return bool(select.select([sys.stdin], [], [], patience)[0])


def until_known(*arguments, **named):
    while recorded(*arguments, **named) is None and not is_told_to_stop(RETRY_SECS):
        pass


port, chance, identity = int(sys.argv[1]), random.Random(sys.argv[2]), json.loads(sys.argv[3])
while not is_told_to_stop():
    paths = chance.sample(PATHS, chance.choice([1, 1, 2]))
    granted = recorded(
        "claim",
        "claim_files",
        paths,
        files=[{"path": path, "scope": sys.argv[4]} for path in paths],
    )
    for _ in range(chance.randint(1, 6) if granted else 0):
        until_known("check", "my_claims", paths)
    if granted is not False:
        until_known("release", "release_files", paths, files=paths)
