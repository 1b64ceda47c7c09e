"""Starting and stopping the server."""

import contextlib
import errno
import socket
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

import uvicorn

from hanafuda_app.web import limits
from hanafuda_app.web.catalogue import Catalogue
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.routes import make_app
from hanafuda_app.web.security import read_origin
from hanafuda_app.web.store import FILE_NAME, Store
from hanafuda_app.web.warm_up import WarmUp
from hanafuda_env import HanafudaError, HanafudaNotice
from hanafuda_env.support.errors import brief, printable, whole
from hanafuda_env.support.files import as_path, exclusive


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():
        raise HanafudaError("--host is empty. Name an address, such as 127.0.0.1.")
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, TypeError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise HanafudaError(
                f"Port {port} is in use. Stop what has it, or name another with --port."
            ) from None
        raise HanafudaError(f"Cannot listen on {brief(host)}, port {port}: {error}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # its connections inherit this
    return listener


def _address(host: str, listener: socket.socket) -> str:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"


def serve(*, host: str, port: int, data: Path, checkpoints: Path | None, origins: Sequence[str]) -> None:
    """Until Ctrl-C or SIGTERM."""
    allowed, folder = [read_origin(origin) for origin in origins], as_path(data)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(_listen(host, whole("--port", port, 0, 65535)))
        catalogue = Catalogue(None if checkpoints is None else as_path(checkpoints))
        stack.enter_context(exclusive(folder / FILE_NAME))
        store = stack.enter_context(contextlib.closing(Store(folder)))
        lobby = stack.enter_context(contextlib.closing(Lobby(store, catalogue)))
        warm_up = stack.enter_context(contextlib.closing(WarmUp()))
        warnings.simplefilter("ignore", HanafudaNotice)  # they would be about a client's choice of table
        sys.setswitchinterval(0.001)  # how long an agent's thread may keep the tables waiting
        config = uvicorn.Config(
            make_app(lobby, host, allowed, warm_up),
            log_level="warning",
            # Up to this size, a long message gets an error and the socket stays open.
            ws_max_size=8 * limits.MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            ws_ping_interval=limits.PING_SECONDS,
            timeout_graceful_shutdown=2,
        )
        print(printable(f"The table is at {_address(host, listener)}  (Ctrl-C stops it)"), flush=True)
        if host in ("0.0.0.0", "::"):
            print(
                "Other devices reach it at this machine's address in their network, on that port.", flush=True
            )
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
