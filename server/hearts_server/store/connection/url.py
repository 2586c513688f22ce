"""Reads a Redis URL. No message repeats a part of it, since a mistyped password can end up in any part."""

import re
import ssl
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote

Mode = Literal["standalone", "sentinel", "cluster"]

_SCHEMES: dict[str, Mode] = {
    "redis": "standalone",
    "rediss": "standalone",
    "unix": "standalone",
    "redis+sentinel": "sentinel",
    "rediss+sentinel": "sentinel",
    "redis+cluster": "cluster",
    "rediss+cluster": "cluster",
}
_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_check_hostname", "ssl_cert_reqs")
_PARTS = re.compile(r"([^/?#]*)([^?#]*)(?:\?([^#]*))?(#.*)?", re.DOTALL)
_HOST = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|((?:[\w-]{1,63}\.)*[\w-]{1,63}\.?))(?::(\d{1,5}))?", re.ASCII)


class Endpoint(NamedTuple):
    host: str
    port: int | None  # None makes `host` the path of a Unix socket

    def __str__(self) -> str:
        if self.port is None:
            return self.host
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Login:
    """How to greet a server, and what kind of server it has to be."""

    mode: Mode
    username: str
    password: str = field(repr=False)
    tls: ssl.SSLContext | None
    database: int = 0


@dataclass(frozen=True)
class Target:
    address: str  # the URL without credentials and options
    endpoints: tuple[Endpoint, ...]
    login: Login
    sentinel_login: Login | None = None
    service: str = ""


def parse(url: str) -> Target:
    """Raises ValueError, with the cause."""
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower()
    parts = _PARTS.fullmatch(rest)
    if scheme not in _SCHEMES or not parts:
        raise ValueError(f"A Redis URL starts with one of {', '.join(f'{name}://' for name in _SCHEMES)}.")
    authority, path, query, fragment = parts.groups("")
    if fragment or ("@" in path + query and scheme != "unix"):
        raise ValueError("In a Redis URL's password and options, write / ? # @ as %2F %3F %23 %40.")

    mode, secure = _SCHEMES[scheme], scheme.startswith("rediss")
    options = _options(query, mode, secure)
    credentials, _, hosts = authority.rpartition("@")
    username, _, password = (unquote(part) for part in credentials.partition(":"))
    username, password = username or options.get("username", ""), password or options.get("password", "")
    tls = _tls(options) if secure else None

    if scheme == "unix":
        if hosts or len(path) < 2 or "\0" in unquote(path):
            raise ValueError("A unix:// Redis URL needs the socket's absolute path, as in unix:///run/redis.sock.")
        login = Login(mode, username, password, None, _database(options.get("db", "")))
        return Target(f"unix://{path}", (Endpoint(unquote(path), None),), login)

    endpoints = tuple(_endpoint(host, 26379 if mode == "sentinel" else 6379) for host in hosts.split(","))
    address = f"{scheme}://{','.join(map(str, endpoints))}{path.rstrip('/')}"
    if mode == "sentinel":
        service, _, number = path.strip("/").partition("/")
        if not service:
            raise ValueError("A Sentinel URL ends with the primary's name, as in redis+sentinel://a,b,c/hearts.")
        login = Login("standalone", username, password, tls, _database(options.get("db", number)))
        sentinel = Login(mode, options.get("sentinel_username", ""), options.get("sentinel_password", password), tls)
        return Target(address, endpoints, login, sentinel, unquote(service))

    database = _database(options.get("db", path.strip("/")))
    if mode == "cluster" and database:
        raise ValueError("Redis Cluster has only database 0: leave the number out of the URL.")
    if mode == "standalone" and len(endpoints) > 1:
        raise ValueError("A Redis URL with several hosts needs the scheme redis+sentinel:// or redis+cluster://.")
    return Target(address, endpoints, Login(mode, username, password, tls, database))


def _options(query: str, mode: Mode, secure: bool) -> dict[str, str]:
    known = ["db", "username", "password"]
    known += ["sentinel_username", "sentinel_password"] if mode == "sentinel" else []
    known += _TLS_OPTIONS if secure else []
    pairs = (pair.partition("=") for pair in query.split("&") if pair)
    options = {name: unquote(value) for name, _, value in pairs}
    if not secure and options.keys() & set(_TLS_OPTIONS):
        raise ValueError("The Redis URL has ssl_ options, so its scheme must start with rediss.")
    if options.keys() - set(known):
        raise ValueError(f"The Redis URL has an unknown option. This scheme takes {', '.join(known)}.")
    return options


def _endpoint(text: str, default_port: int) -> Endpoint:
    found = _HOST.fullmatch(text)
    if not found or not 0 < int(found[3] or default_port) < 65536:
        raise ValueError("Each host in a Redis URL is a name or an address, with an optional :port from 1 to 65535.")
    return Endpoint(found[1] or found[2], int(found[3] or default_port))


def _database(text: str) -> int:
    if not re.fullmatch(r"[0-9]{0,9}", text):
        raise ValueError("The database in a Redis URL is a number, as in redis://localhost/0.")
    return int(text or 0)


def _tls(options: dict[str, str]) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=options.get("ssl_ca_certs"))
    except OSError as error:
        raise ValueError(f"The Redis URL's ssl_ca_certs cannot be loaded: {error.strerror}.") from None
    if options.keys() & {"ssl_certfile", "ssl_keyfile"}:
        try:
            context.load_cert_chain(options.get("ssl_certfile", ""), options.get("ssl_keyfile"), password="")
        except OSError as error:
            problem = f"The Redis URL's ssl_certfile and ssl_keyfile cannot be loaded: {error.strerror}."
            raise ValueError(problem) from None
    check_name = options.get("ssl_check_hostname", "true").lower()
    check_chain = options.get("ssl_cert_reqs", "required").lower()
    if check_name not in ("true", "false") or check_chain not in ("required", "none"):
        raise ValueError("In a Redis URL, ssl_check_hostname is true or false, and ssl_cert_reqs is required or none.")
    context.check_hostname = check_name == "true" and check_chain == "required"
    if check_chain == "none":
        context.verify_mode = ssl.CERT_NONE
    return context
