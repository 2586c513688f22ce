"""Structured logs. Each line carries the ids of the request and match in hand, and never a token or a card."""

import logging
import sys
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

# One variable and not structlog's own context, which costs several microseconds on every move.
IDS: ContextVar[tuple[str, str]] = ContextVar("request and match ids", default=("", ""))

log: structlog.typing.FilteringBoundLogger = structlog.get_logger()


def configure_logs(level: str, style: str) -> None:
    """`style` is json, text, or auto for text on a terminal."""
    shared: list[Processor] = [
        _add_ids,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,  # never with local variables, which hold hands
    ]
    as_text = style == "text" or (style == "auto" and sys.stderr.isatty())
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), repr_native_str=True, exception_formatter=structlog.dev.plain_traceback
        )
        if as_text
        else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    libraries = logging.StreamHandler(sys.stderr)
    libraries.setFormatter(structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=shared))
    logging.basicConfig(level=logging.WARNING, handlers=[libraries], force=True)


def _add_ids(_logger: WrappedLogger, _method: str, line: EventDict) -> EventDict:
    for name, value in zip(("request_id", "match_id"), IDS.get(), strict=True):
        if value:
            line.setdefault(name, value)
    return line
