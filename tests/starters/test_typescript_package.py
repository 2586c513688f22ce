import json
import re
import subprocess

import pytest

from tests.harness.processes import OPERATOR_KEY
from tests.starters.running import built
from tests.web.conftest import browser  # noqa: F401

pytestmark = [pytest.mark.toolchains, pytest.mark.timeout(600)]

IMPORTS = """
import { createClient, HeartsError } from "hearts-client";
import { AdminService } from "hearts-client/v1/admin_service";
import { ApplicationService } from "hearts-client/v1/application_service";
import { MatchService } from "hearts-client/v1/match_service";
import { PlayerService } from "hearts-client/v1/player_service";
"""


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result.returncode, result.stdout + result.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Someone's project, with the packed package in its node_modules."""
    source, folder = built("typescript").parent, tmp_path_factory.mktemp("project")
    assert run(source, "npm", "pack", "--ignore-scripts", "--pack-destination", folder)[0] == 0
    (package := folder / "node_modules/hearts-client").mkdir(parents=True)
    assert run(package, "tar", "--strip-components=1", "-xzf", next(folder.glob("*.tgz")))[0] == 0
    for dependency in json.loads((package / "package.json").read_text())["dependencies"]:
        (link := folder / "node_modules" / dependency).parent.mkdir(exist_ok=True)
        link.symlink_to(source / "node_modules" / dependency)
    return folder


@pytest.fixture
def example(server):
    readme = built("typescript").with_name("README.md").read_text()
    return re.search(r"```js\n(.*?)```", readme, re.S)[1].replace("http://127.0.0.1:8080", server.http)


def assert_follows_a_whole_match(last_line):
    assert max(map(int, re.fullmatch(r"Hand \d+: (.*)", last_line)[1].split())) >= 100


def test_the_readme_example_runs_in_node(project, example):
    (project / "example.mjs").write_text(example)
    status, output = run(project, "node", "example.mjs")
    assert status == 0, output
    assert_follows_a_whole_match(output.splitlines()[-1])


def test_the_readme_example_runs_in_a_browser_on_another_origin(project, example, browser, other_server):  # noqa: F811
    runtime, client = "/node_modules/@bufbuild/protobuf/dist/esm", "/node_modules/hearts-client/dist"
    imports = {"@bufbuild/protobuf": f"{runtime}/index.js", "hearts-client": f"{client}/client.js"}
    imports |= {f"@bufbuild/protobuf/{part}": f"{runtime}/{part}/index.js" for part in ("wkt", "codegenv2")}
    for name in re.findall(r'"hearts-client/v1/(\w+)"', example):
        imports[f"hearts-client/v1/{name}"] = f"{client}/generated/hearts/v1/{name}_pb.js"
    page, lines = browser.new_page(), []
    page.route("**/node_modules/**", lambda route: route.fulfill(path=project / route.request.url.split("/", 3)[3]))
    page.on("console", lambda message: lines.append(message.text))
    page.on("pageerror", lambda error: page.evaluate("text => document.title = text", str(error)))
    page.goto(f"{other_server.http}/readyz")
    page.add_script_tag(type="importmap", content=json.dumps({"imports": imports}))
    page.add_script_tag(type="module", content=f"{example}; document.title = 'done'")
    page.wait_for_function("document.title", timeout=200_000)
    assert page.title() == "done", lines
    assert_follows_a_whole_match([line for line in lines if line.startswith("Hand")][-1])


def test_refusals_are_typed_errors_in_calls_and_in_streams(project, server):
    (project / "refusals.mjs").write_text(f"""{IMPORTS}
        const as = (service, token) => createClient(service, {{ server: "{server.http}", token }});
        const show = (error) => console.log(error instanceof HeartsError, error.code, error.reason);
        await as(PlayerService).createPlayer({{ name: "" }}).catch(show);

        const admin = as(AdminService, "{OPERATOR_KEY}");
        const {{ application }} = await admin.createApplication({{ name: "App" }});
        const app = as(ApplicationService, (await admin.issueKey({{ applicationId: application.id }})).key);
        const device = {{ playerId: (await app.ensurePlayer({{ userId: "1", name: "U" }})).player.id, device: "d" }};
        const matches = as(MatchService, (await app.issueToken(device)).token);
        await matches.listMatches({{ ended: true, pageToken: "a b&c" }}).catch(show);
        const {{ match }} = await matches.createMatch();
        try {{
          for await (const _ of matches.watchMatch({{ matchId: match.id }})) await app.revokeToken(device);
        }} catch (error) {{
          show(error);
        }}
    """)
    lines = ["true 400 INVALID_NAME", "true 400 INVALID_CURSOR", "true 401 TOKEN_INVALID"]
    assert run(project, "node", "refusals.mjs") == (0, "\n".join(lines) + "\n")


def test_the_types_catch_a_misspelt_field_of_a_request_or_a_reply(project):
    (project / "typed.mts").write_text(f"""{IMPORTS}
        const matches = createClient(MatchService, {{ server: "" }});
        const cards: string[] | undefined = (await matches.getMatch({{ matchId: "" }})).match?.view?.legalCards;
        await matches.getMatch({{ matchID: "" }});
        for await (const message of matches.watchMatch()) message.veiw;
    """)
    tsc = built("typescript").with_name("node_modules") / ".bin/tsc"
    _, output = run(project, tsc, "--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "typed.mts")
    assert re.findall(r"error TS\d+: .*?'(\w+)'", output) == ["matchID", "veiw"], output
