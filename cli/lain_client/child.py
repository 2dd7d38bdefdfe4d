"""Wait for a command that has the terminal."""

import signal
import subprocess


def exit_status(process: subprocess.Popen[bytes]) -> int:
    """As a shell gives it. A signal is the command's to act on, and we clean up after it."""
    handlers = {signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN)}  # Sent to both.
    for number in (signal.SIGTERM, signal.SIGHUP):
        handlers[number] = signal.signal(number, lambda received, _: process.send_signal(received))
    try:
        status = process.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status
