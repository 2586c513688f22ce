import asyncio
import contextlib
import ssl
import subprocess
import sys

import pytest

from tests.sdk.user import User

PROGRAM = """
import asyncio, hearts
async def main():
    async with hearts.AsyncClient(retry_for=0) as client:
        print((await client.create_player(name="async")).player.name)
try:
    print(hearts.Client(retry_for=0).create_player(name="sync").player.name)
    asyncio.run(main())
except hearts.HeartsError as error:
    print(error)
"""


async def carry(reader, writer):
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(65536):
            writer.write(data)


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("scheme", "protocol", "setting"),
    [("grpcs", "h2", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"), ("https", "http/1.1", "SSL_CERT_FILE")],
)
async def test_a_server_behind_tls_is_reached_only_once_it_is_trusted(tmp_path, server, scheme, protocol, setting):
    making = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run([*making.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    context.set_alpn_protocols([protocol])

    async def unwrap(reader, writer):
        port = server.grpc_port if scheme == "grpcs" else server.http_port
        replies, requests = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, requests), carry(replies, writer))

    async with await asyncio.start_server(unwrap, "127.0.0.1", 0, ssl=context) as front:
        user = User(tmp_path, f"{scheme}://127.0.0.1:{front.sockets[0].getsockname()[1]}")
        assert "CERTIFICATE_VERIFY_FAILED" in await asyncio.to_thread(user.run, "-c", PROGRAM, program=sys.executable)
        user.env[setting] = str(tmp_path / "cert")
        assert await asyncio.to_thread(user.run, "-c", PROGRAM, program=sys.executable) == "sync\nasync\n"
