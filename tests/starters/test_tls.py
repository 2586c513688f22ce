import socket
import subprocess
from types import SimpleNamespace

import pytest

from tests.conftest import SHARED
from tests.harness.processes import Replica
from tests.harness.rest import guest
from tests.starters.running import LANGUAGES, Starter

pytestmark = [pytest.mark.toolchains, pytest.mark.timeout(600)]


class SecureReplica(Replica):
    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.http_port)) == 0


@pytest.fixture(scope="module")
def secure(redis, tmp_path_factory):
    """A replica with a certificate of its own, and the variables that make each language trust it."""
    folder = tmp_path_factory.mktemp("tls")
    for command in (
        "openssl req -x509 -newkey rsa -nodes -keyout key -out cert -subj /CN=me -addext subjectAltName=IP:127.0.0.1",
        "keytool -importcert -noprompt -file cert -keystore store -storetype jks -storepass public",
    ):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    names = ("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
    trust = dict.fromkeys(names, f"{folder}/cert") | {"JDK_JAVA_OPTIONS": f"-Djavax.net.ssl.trustStore={folder}/store"}
    with SecureReplica(redis.url, *SHARED, "--tls-cert", folder / "cert", "--tls-key", folder / "key") as replica:
        yield SimpleNamespace(http=replica.http.replace("http", "https"), grpc=f"grpcs://{replica.grpc}", trust=trust)


@pytest.mark.parametrize("language", LANGUAGES)
def test_it_plays_over_tls_only_with_a_server_that_it_trusts(server, secure, language):
    host = guest(server)
    match = host.create(rules={"handLimit": 1}, spectate=True, bots=["random"] * 3)
    with Starter(language, [secure], invite=match["inviteCode"]) as bot:
        bot.says("(?i)certif")
        bot.kill()
        assert host.view(match)["phase"] == "PHASE_WAITING"
        bot.env |= secure.trust
        assert bot.start().wait() == 0, bot.log
    assert host.view(match)["phase"] == "PHASE_FINISHED"
