"""A POST to a coordinator that needs a name lookup or TLS."""

import http.client
import queue
import threading

from lain_hook import Unavailable
from lain_hook.target import Target
from lain_hook.wire import MAX_REPLY_BYTES, Reply


def post_remotely(target: Target, route: str, headers: dict[str, str], body: bytes) -> Reply:
    outcomes: queue.Queue[Reply | Exception] = queue.Queue()

    def attempt() -> None:
        try:
            outcomes.put(_exchange(target, route, headers, body))
        except (OSError, ValueError, http.client.HTTPException) as error:
            outcomes.put(error)

    # No signal interrupts a name lookup, so the thread that the timer wakes only waits.
    threading.Thread(target=attempt, daemon=True).start()
    outcome = outcomes.get()
    if isinstance(outcome, Exception):
        reason = str(outcome) if isinstance(outcome, OSError) else "its reply is not HTTP"
        raise Unavailable(f"{target.url} cannot be reached ({reason}). Check LAIN_URL.")
    return outcome


def _exchange(target: Target, route: str, headers: dict[str, str], body: bytes) -> Reply:
    kind = http.client.HTTPSConnection if target.scheme == "https" else http.client.HTTPConnection
    connection = kind(target.host, target.port)
    try:
        connection.request("POST", target.prefix + route, body, headers)
        response = connection.getresponse()
        fields = {name.lower(): value for name, value in response.getheaders()}
        return response.status, fields, response.read(MAX_REPLY_BYTES)
    finally:
        connection.close()
