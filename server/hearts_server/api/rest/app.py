"""The HTTP side, as a plain ASGI application: a framework's routing and middleware would double the cost of a move."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from functools import partial
from typing import Any, TypeAlias

import msgspec
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from hearts_server import metrics
from hearts_server.api.dispatch import LARGEST_REQUEST, Dispatcher, too_large
from hearts_server.api.rest.decode import read_body, read_fields, read_query
from hearts_server.api.rest.encode import encoder_for
from hearts_server.api.rest.pages import load_pages
from hearts_server.api.rest.routes import Route, Routes
from hearts_server.api.rpcs import Rpc
from hearts_server.api.status import error_json, http_code, retry_seconds
from hearts_server.errors import Reason, Refusal
from hearts_server.services.settings import Settings

_Scope: TypeAlias = dict[str, Any]
_Receive: TypeAlias = Callable[[], Awaitable[dict[str, Any]]]
_Send: TypeAlias = Callable[[dict[str, Any]], Awaitable[None]]
_Headers: TypeAlias = list[tuple[bytes, bytes]]

_JSON = [(b"content-type", b"application/json"), (b"cache-control", b"no-store")]
_TEXT = [(b"content-type", b"text/plain; charset=utf-8"), (b"cache-control", b"no-store")]
_EVENTS = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-store"), (b"x-accel-buffering", b"no")]
_PREFLIGHT = [
    (b"access-control-allow-methods", b"GET, POST, PUT, PATCH, DELETE"),
    (b"access-control-allow-headers", b"authorization, content-type, last-event-id, x-request-id"),
    (b"access-control-max-age", b"86400"),
]
_BODY_SECONDS = 30

_dumps = msgspec.json.Encoder().encode


class App:
    def __init__(self, dispatcher: Dispatcher, settings: Settings, check_ready: Callable[[], Awaitable[None]]) -> None:
        self._dispatcher, self._routes, self._pages = dispatcher, Routes(dispatcher.rpcs), load_pages()
        self._origins = {origin.strip().rstrip("/").encode() for origin in settings.cors_origins.split(",")}
        self._check_ready, self._serves_metrics = check_ready, not settings.metrics_port

    async def __call__(self, scope: _Scope, receive: _Receive, send: _Send) -> None:
        given = dict(scope["headers"])
        request_id = self._dispatcher.begin(_text(given.get(b"x-request-id")))
        headers = [(b"x-request-id", request_id.encode()), (b"x-content-type-options", b"nosniff")]
        if b"origin" in given:
            headers += self._cors(given[b"origin"])
        try:
            if scope["method"] == "OPTIONS" and b"access-control-request-method" in given:
                await _reply(send, 204, headers + _PREFLIGHT, b"")
            elif scope["path"].startswith("/v1/") or not await self._page(scope, given, headers, send):
                await self._call(scope, given, headers, receive, send)
        except Refusal as refusal:
            if seconds := retry_seconds(refusal):
                headers.append((b"retry-after", str(seconds).encode()))
            if refusal.reason is Reason.METHOD_NOT_ALLOWED:
                headers.append((b"allow", ", ".join(self._routes.verbs_for(scope["path"])).encode()))
            if refusal.reason.status == "UNAUTHENTICATED":
                headers.append((b"www-authenticate", b"Bearer"))
            await _reply(send, http_code(refusal), headers + _JSON, _dumps(error_json(refusal)))

    def _cors(self, origin: bytes) -> _Headers:
        if b"*" not in self._origins and origin not in self._origins:
            return [(b"vary", b"origin")]
        return [
            (b"access-control-allow-origin", b"*" if b"*" in self._origins else origin),
            (b"access-control-expose-headers", b"retry-after, x-request-id"),
            (b"vary", b"origin"),
        ]

    async def _page(self, scope: _Scope, given: dict[bytes, bytes], headers: _Headers, send: _Send) -> bool:
        path = scope["path"]
        if scope["method"] not in ("GET", "HEAD"):
            return False
        if path in ("/readyz", "/healthz"):
            if path == "/readyz":
                await self._check_ready()
            await _reply(send, 200, headers + _TEXT, b"ok\n")
        elif path == "/metrics" and self._serves_metrics:
            headers.append((b"content-type", CONTENT_TYPE_LATEST.encode()))
            await _reply(send, 200, headers, generate_latest(metrics.registry()))
        elif path in self._pages:
            status, page_headers, body = self._pages[path].reply(given)
            await _reply(send, status, headers + page_headers, body)
        else:
            return False
        return True

    async def _call(
        self, scope: _Scope, given: dict[bytes, bytes], headers: _Headers, receive: _Receive, send: _Send
    ) -> None:
        try:
            route, fields = self._routes.find(scope["method"], scope["path"])
            request = await _request(route, fields, scope, given, receive)
        except Exception as error:
            raise self._dispatcher.failed("", error) from None
        rpc, authorization, origin = route.rpc, _text(given.get(b"authorization")), partial(_origin, scope)
        if rpc.method.server_streaming:
            stream = _send_events(rpc, self._dispatcher.stream(rpc, request, authorization, origin), headers, send)
            await _until_hung_up(stream, receive)
        else:
            response = await self._dispatcher.unary(rpc, request, authorization, origin)
            await _reply(send, 200, headers + _JSON, _dumps(_as_json(rpc, response)))


async def _request(
    route: Route, fields: dict[str, str], scope: _Scope, given: dict[bytes, bytes], receive: _Receive
) -> Message:
    request = route.rpc.request()
    if route.has_body:
        if scope["query_string"]:
            raise Refusal(Reason.INVALID_REQUEST, "This route takes no query; put the fields in the JSON body.")
        read_body(await _body(given, receive), request)
    elif scope["query_string"]:
        read_query(scope["query_string"], request)
    if given.get(b"last-event-id") and "after" in request.DESCRIPTOR.fields_by_name:
        fields["after"] = given[b"last-event-id"].decode("latin-1")
    read_fields(fields, request)
    return request


async def _body(given: dict[bytes, bytes], receive: _Receive) -> bytes:
    if int(given.get(b"content-length", 0)) > LARGEST_REQUEST:
        raise too_large()
    body, event = b"", {"more_body": True}
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while event.get("more_body"):
                event = await receive()
                body += event.get("body", b"")  # type: ignore[operator]
                if len(body) > LARGEST_REQUEST:
                    raise too_large()
    except TimeoutError:
        event = {}
    if "body" not in event:
        raise Refusal(Reason.INVALID_REQUEST, f"The body did not arrive whole within {_BODY_SECONDS} seconds.")
    return body


async def _send_events(rpc: Rpc, responses: AsyncGenerator[Message | bytes], headers: _Headers, send: _Send) -> None:
    """A refusal before the first message is an HTTP error like any other; after it, a last event called `error`."""
    async with aclosing(responses):
        first = _event(rpc, await anext(responses))
        await send({"type": "http.response.start", "status": 200, "headers": headers + _EVENTS})
        await send({"type": "http.response.body", "body": first, "more_body": True})
        first = last = b""
        try:
            async for response in responses:
                await send({"type": "http.response.body", "body": _event(rpc, response), "more_body": True})
        except Refusal as refusal:
            last = b"event: error\ndata: " + _dumps(error_json(refusal)) + b"\n\n"
        await send({"type": "http.response.body", "body": last})


def _event(rpc: Rpc, response: Message | bytes) -> bytes:
    value = _as_json(rpc, response)
    cursor = value.get("view", {}).get("cursor")
    return (f"id: {cursor}\n".encode() if cursor else b"") + b"data: " + _dumps(value) + b"\n\n"


async def _until_hung_up(work: Awaitable[None], receive: _Receive) -> None:
    async def hang_up(timeout: asyncio.Timeout) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        timeout.reschedule(0)

    try:
        async with asyncio.timeout(None) as timeout:
            listener = asyncio.create_task(hang_up(timeout))
            try:
                await work
            finally:
                listener.cancel()
    except TimeoutError:
        pass


def _as_json(rpc: Rpc, response: Message | bytes) -> Any:
    message = rpc.response.FromString(response) if isinstance(response, bytes) else response
    return encoder_for(rpc.method.output_type)(message)


async def _reply(send: _Send, status: int, headers: _Headers, body: bytes) -> None:
    if status not in (204, 304):
        headers.append((b"content-length", b"%d" % len(body)))
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _origin(scope: _Scope) -> tuple[str, str]:
    forwarded = b",".join(value for name, value in scope["headers"] if name == b"x-forwarded-for")
    return scope["client"][0] if scope.get("client") else "", forwarded.decode("latin-1")


def _text(value: bytes | None) -> str | None:
    return None if value is None else value.decode("latin-1")
