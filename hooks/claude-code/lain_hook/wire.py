"""One HTTP POST to the coordinator. A hook's own timer bounds the whole of it."""

import _socket

from lain_hook import Unavailable
from lain_hook.target import Target

MAX_REPLY_BYTES = 1 << 20
Reply = tuple[int, dict[str, str], bytes]


def post(target: Target, route: str, body: bytes, timeout: "float | None" = None) -> Reply:
    """The status, headers (in lower case) and body of a reply that came from a coordinator."""
    headers = {"Content-Type": "application/json", **target.headers()}
    if target.is_local:
        reply = _post_locally(target, route, headers, body, timeout)
    else:
        from lain_hook.remote import post_remotely

        reply = post_remotely(target, route, headers, body)
    if "lain-version" not in reply[1]:
        raise foreign_program(target)
    return reply


def foreign_program(target: Target) -> Unavailable:
    return Unavailable(f"Another program answers at {target.url}. Set LAIN_URL to a free port.")


def connect(target: Target, timeout: "float | None" = None) -> "_socket.socket | None":
    # A name lookup would load the idna codec and read the resolver's files.
    for address in ("127.0.0.1", "::1") if target.host == "localhost" else (target.host,):
        try:
            connection = _socket.socket(_socket.AF_INET6 if ":" in address else _socket.AF_INET)
        except OSError:
            continue
        connection.settimeout(timeout)
        if connection.connect_ex((address, target.port)) == 0:
            return connection
        connection.close()
    return None


def _post_locally(
    target: Target, route: str, headers: dict[str, str], body: bytes, timeout: "float | None"
) -> Reply:
    connection = connect(target, timeout)
    if connection is None:
        raise target.not_running()
    headers |= {"Host": target.authority, "Content-Length": str(len(body)), "Connection": "close"}
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    try:
        try:  # noqa: SIM105 (contextlib is slow to import)
            connection.sendall(f"POST {route} HTTP/1.1\r\n{lines}\r\n".encode() + body)
        except ConnectionError:
            pass  # A refusal can come before the whole body is sent, and is still there to read.
        return _read_reply(connection)
    except (OSError, EOFError):
        raise target.not_running() from None
    except (ValueError, IndexError):
        raise foreign_program(target) from None
    finally:
        connection.close()


def _read_reply(connection: _socket.socket) -> Reply:
    data = b""
    while b"\r\n\r\n" not in data:
        data = _read_more(connection, data)
        if not b"HTTP/".startswith(data[:5]):
            raise ValueError("not HTTP")
    head, _, body = data.partition(b"\r\n\r\n")
    status_line, *lines = head.decode("latin-1").split("\r\n")
    fields = [line.partition(":") for line in lines]
    headers = {name.lower(): value.strip() for name, _, value in fields}
    while len(body) < int(headers.get("content-length", 0)):
        body = _read_more(connection, body)
    return int(status_line.split()[1]), headers, body


def _read_more(connection: _socket.socket, data: bytes) -> bytes:
    if len(data) > MAX_REPLY_BYTES:
        raise ValueError("longer than any reply of ours")
    if chunk := connection.recv(65536):
        return data + chunk
    raise EOFError
