"""A refusal as AIP-193 has it, for gRPC and for HTTP."""

from math import ceil
from typing import Any

from google.protobuf.duration_pb2 import Duration
from google.rpc import code_pb2, error_details_pb2, status_pb2

from hearts_server.errors import Reason, Refusal

_DOMAIN = "hearts.v1"
_HTTP_CODES = {
    "INVALID_ARGUMENT": 400,
    "FAILED_PRECONDITION": 400,
    "OUT_OF_RANGE": 400,
    "UNAUTHENTICATED": 401,
    "PERMISSION_DENIED": 403,
    "NOT_FOUND": 404,
    "ABORTED": 409,
    "RESOURCE_EXHAUSTED": 429,
    "INTERNAL": 500,
    "UNAVAILABLE": 503,
}
_OWN_HTTP_CODES = {Reason.METHOD_NOT_ALLOWED: 405, Reason.REQUEST_TOO_LARGE: 413}


def http_code(refusal: Refusal) -> int:
    return _OWN_HTTP_CODES.get(refusal.reason) or _HTTP_CODES[refusal.reason.status]


def retry_seconds(refusal: Refusal) -> int | None:
    return ceil(refusal.retry_after or 5) if refusal.reason.status == "RESOURCE_EXHAUSTED" else None


def error_json(refusal: Refusal) -> dict[str, Any]:
    kind = "type.googleapis.com/google.rpc."
    details = [{"@type": f"{kind}ErrorInfo", "reason": refusal.reason.name, "domain": _DOMAIN, "metadata": {}}]
    if seconds := retry_seconds(refusal):
        details.append({"@type": f"{kind}RetryInfo", "retryDelay": f"{seconds}s"})
    status = refusal.reason.status
    return {"error": {"code": http_code(refusal), "status": status, "message": refusal.message, "details": details}}


def status_bytes(refusal: Refusal) -> bytes:
    """An encoded `google.rpc.Status`."""
    status = status_pb2.Status(code=code_pb2.Code.Value(refusal.reason.status), message=refusal.message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=refusal.reason.name, domain=_DOMAIN))
    if seconds := retry_seconds(refusal):
        status.details.add().Pack(error_details_pb2.RetryInfo(retry_delay=Duration(seconds=seconds)))
    encoded: bytes = status.SerializeToString()
    return encoded
