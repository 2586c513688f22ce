import shlex
import sys
from textwrap import dedent

import pytest

from hearts.v1.turn_service_pb2 import Turn


@pytest.fixture
def turns():
    """Each has its own card, so that an answer given to the wrong turn shows."""
    cards = ["2C", "3C", "4C", "5C", "6C"]
    return [
        Turn(match_id=f"m{seed}", seed=seed, rules={"target_score": 50}, view={"legal_cards": [card], "turn": 7})
        for seed, card in enumerate(cards)
    ]


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Writes a file into a fresh working folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write(source, name="bot.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(dedent(source))
        return name

    return write


@pytest.fixture
def program(written):
    """The command line of a program that runs `statement` before it answers the turn whose seed is 2."""

    def command(statement="pass", before="pass"):
        source = f"""
            import json, os, subprocess, sys, time
            {before}
            for line in sys.stdin:
                turn = json.loads(line)
                if turn["seed"] == 2:
                    print("about to", file=sys.stderr, flush=True)
                    {statement}
                print(json.dumps({{"cards": turn["view"]["legalCards"]}}), flush=True)
        """
        return shlex.join([sys.executable, "-S", written(source, "program.py")])

    return command
