"""Something else on the coordinator's port: a hung one, an old one, or a foreign program."""

import socketserver
import threading
from contextlib import suppress


def http_reply(body=b"", status="200 OK", **headers):
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    head = "\r\n".join([f"HTTP/1.1 {status}", f"Content-Length: {len(body)}", *lines])
    return head.encode() + b"\r\nConnection: close\r\n\r\n" + body


class Impostor(socketserver.ThreadingTCPServer):
    """`answer(impostor, request)` yields the pieces of its reply."""

    allow_reuse_address = True

    def __init__(self, port, answer):
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer, self.requests, self.over = answer, [], threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.over.set()
        self.leave()
        self.server_close()

    def leave(self):
        self.shutdown()
        self.socket.close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            if request := self.request.recv(1 << 20):
                self.server.requests.append(request)
                for piece in self.server.answer(self.server, request):
                    self.request.sendall(piece)
                # Closing with a body still unread would reset the connection.
                while self.request.recv(1 << 20):
                    pass


def hang(impostor, _request):
    impostor.over.wait()
    yield b""


def trickle(impostor, _request):
    yield b"HTTP/1.1 200 OK\r\nLain-Version: 0.1.0\r\nContent-Length: 99999\r\n\r\n"
    while not impostor.over.wait(0.05):
        yield b" "


def coordinator_of(version):
    def answer(impostor, request):
        if request.startswith(b"POST /shutdown"):
            impostor.leave()
        health = f'{{"server": "lain", "version": "{version}"}}'.encode()
        yield http_reply(health if b"/health" in request else b"", Lain_Version=version)

    return answer
