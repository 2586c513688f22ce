"""The project as a user gets it: installed into an empty environment, away from the checkout, with no Redis."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness.processes import ROOT, Replica, eventually
from tests.harness.rest import Rest, guest

UV = Path(sys.executable).with_name("uv")


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """What a commit of the work tree would hold."""
    folder = tmp_path_factory.mktemp("repository")
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=Test", "-c", "user.email=", "commit", "-qm", "All"],
    ):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.toolchains
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_serves_a_match_the_pages_and_a_tournament(repository, tmp_path, source):
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run(UV, "build", "--quiet", "--out-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("*.whl")
    run(UV, "venv", "--quiet", "--python", sys.executable, tmp_path / "empty")
    programs = tmp_path / "empty/bin"
    pins = ROOT / "requirements.txt"
    run(
        UV,
        "pip",
        "install",
        "--quiet",
        "--python",
        programs / "python",
        "--constraint",
        pins,
        requirement,
        cwd=tmp_path,
    )

    with Replica(env={"PATH": str(programs)}, program=str(programs / "hearts")) as server:
        player = guest(server)
        assert max(player.play_out(player.create(bots=["heuristic"] * 3))["scores"]) >= 100
        for path, text in (("/", "<script"), ("/docs", "<script"), ("/openapi.json", "/v1/matches")):
            assert text in Rest(server).raw("GET", path).text

        entrants = [{"bot": "random"}, {"bot": "expert" if source == "wheel" else "heuristic"}]
        settings = {"format": "TOURNAMENT_FORMAT_GAUNTLET", "deals": 2}
        path = (
            "/v1/tournaments/"
            + player.post("/v1/tournaments", settings=settings, entrants=entrants)["tournament"]["id"]
        )
        player.post(f"{path}:start")
        eventually(lambda: player.get(path)["tournament"]["state"] == "TOURNAMENT_STATE_FINISHED", 150)
        assert player.get(path)["tournament"]["matchesPlayed"] == 4
