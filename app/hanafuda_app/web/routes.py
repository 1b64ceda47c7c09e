"""The web application: its routes and its pages."""

import asyncio
import contextlib
import json
import mimetypes
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response, WebSocket
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import hanafuda_env
from hanafuda_app.web import limits
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.lobby import Lobby
from hanafuda_app.web.messages import JoinTable, NewTable, read_json
from hanafuda_app.web.seating import new_token
from hanafuda_app.web.security import SecurityMiddleware, address_of
from hanafuda_app.web.sockets import Socket
from hanafuda_app.web.store import patiently
from hanafuda_app.web.warm_up import WarmUp
from hanafuda_env import HanafudaError
from hanafuda_env.core.records import to_line

PAGES, ART = Path(__file__).with_name("pages"), Path(hanafuda_env.__file__).with_name("art")
EXPIRE_EVERY = 60  # seconds


def _answer(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, media_type="application/json")


async def _body(request: Request, most: int = limits.MAX_MESSAGE_BYTES) -> bytes:
    """It stops reading once it has more than `most` bytes."""
    content = b""
    with contextlib.suppress(ClientDisconnect):
        async for piece in request.stream():
            if len(content := content + piece) > most:
                break
    return content


def _token(request: Request) -> str:
    return request.headers.get("authorization", "").removeprefix("Bearer ")


async def _expire(lobby: Lobby) -> None:
    while True:
        with contextlib.suppress(Refusal):  # a full disk; the next round tries again
            lobby.expire(time.time())
        await asyncio.sleep(EXPIRE_EVERY)


def make_app(
    lobby: Lobby, host: str = "", origins: Sequence[str] = (), warm_up: WarmUp | None = None
) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        expiring = asyncio.create_task(_expire(lobby))
        yield
        expiring.cancel()

    mimetypes.add_type("text/javascript", ".js")  # a system's own table may say otherwise
    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.add_middleware(SecurityMiddleware, host=host, origins=origins)

    # All are coroutines, since FastAPI would give a plain function a thread, and a table has no lock.
    @app.exception_handler(HanafudaError)
    async def refuse(_: Request, error: HanafudaError) -> Response:
        return _answer({"message": str(error)}, error.status if isinstance(error, Refusal) else 400)

    @app.exception_handler(HTTPException)
    async def miss(_: Request, error: HTTPException) -> Response:
        return _answer({"message": f"{error.detail}."}, error.status_code)

    @app.get("/")
    async def page() -> Response:
        return FileResponse(PAGES / "index.html")

    @app.get("/api/status")
    async def status() -> Response:
        return _answer(warm_up.status() if warm_up else {"preparing": None})

    if warm_up:  # the routes from here on need the compiled games, so they wait for them
        app.router.dependencies.append(Depends(warm_up.finished))

    @app.get("/api/offer")
    async def catalogue() -> Response:
        return _answer(lobby.catalogue.description)

    @app.get("/api/lobby")
    async def search(request: Request) -> Response:
        return _answer({"tables": lobby.search(request.query_params)})

    @app.post("/api/tables")
    async def open_table(request: Request) -> Response:
        asked = NewTable.parse(read_json(await _body(request)), "")
        return _answer(await lobby.open(asked, address_of(request)), 201)

    @app.post("/api/records")
    async def open_record(request: Request) -> Response:
        content = await _body(request, limits.MAX_RECORD_BYTES)
        return _answer(await lobby.open_record(content, address_of(request)), 201)

    @app.get("/api/tables/{key}")
    async def summary(key: str, request: Request) -> Response:
        table, token = lobby.table(key), _token(request)
        standing = table.standing(table.seating.seat_of(token)) if token else {}
        return _answer(table.summary() | {"waiting": table.is_waiting, **standing})

    @app.post("/api/tables/{key}/seats")
    async def join(key: str, request: Request) -> Response:
        asked = JoinTable.parse(read_json(await _body(request)), "")
        token = asked.token or new_token()
        await patiently(lambda: lobby.table(key).join(asked.name, token))
        return _answer({"table": key, "token": token}, 201)

    @app.get("/api/tables/{key}/record")
    async def record(key: str, request: Request) -> Response:
        table = lobby.table(key)
        table.seating.seat_of(_token(request))
        return Response(to_line(table.referee.record()), media_type="application/jsonl")

    @app.websocket("/api/tables/{key}/socket")
    async def socket(key: str, websocket: WebSocket) -> None:
        await Socket(websocket, lobby).run(key)

    app.mount("/pages", StaticFiles(directory=PAGES))
    app.mount("/art", StaticFiles(directory=ART))
    return app
