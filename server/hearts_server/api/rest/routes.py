"""Routes, read from the `google.api.http` options in the protos."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from google.api import annotations_pb2

from hearts_server.api.rpcs import Rpc
from hearts_server.errors import Reason, Refusal, quoted


@dataclass(frozen=True, slots=True)
class Route:
    verb: str
    template: str
    pattern: re.Pattern[str]
    has_body: bool
    rpc: Rpc


class Routes:
    def __init__(self, rpcs: list[Rpc]) -> None:
        self._by_shape: dict[tuple[int, str], list[Route]] = defaultdict(list)
        for rpc in rpcs:
            options: Any = rpc.method.GetOptions()
            rule = options.Extensions[annotations_pb2.http]
            if verb := rule.WhichOneof("pattern"):
                template = getattr(rule, verb)
                pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/:]+)", template))
                self._by_shape[_shape(template)].append(Route(verb.upper(), template, pattern, bool(rule.body), rpc))

    def find(self, verb: str, path: str) -> tuple[Route, dict[str, str]]:
        """The route and the fields in its path. Raises ROUTE_NOT_FOUND or METHOD_NOT_ALLOWED."""
        for route in self._by_shape.get(_shape(path), ()):
            if route.verb == verb and (found := route.pattern.fullmatch(path)):
                return route, found.groupdict()
        if verbs := self.verbs_for(path):
            raise Refusal(Reason.METHOD_NOT_ALLOWED, f"{quoted(path)} takes {' or '.join(verbs)}.")
        raise Refusal(Reason.ROUTE_NOT_FOUND, f"There is nothing at {quoted(path)}; /docs lists the routes.")

    def verbs_for(self, path: str) -> list[str]:
        return sorted({route.verb for route in self._by_shape.get(_shape(path), ()) if route.pattern.fullmatch(path)})


def _shape(path: str) -> tuple[int, str]:
    return path.count("/"), path.partition(":")[2]
