"""A walk through every screen, in any language."""

from playwright.sync_api import expect

from tests.harness.processes import eventually
from tests.web.guests import MIXED, MOON, NO_PASS, Guest, finish

LONG_NAME = "Wilhelmine Walpurga von Wolkenstein-Wirr"


def tour(visitor, me):
    """Yields each screen's name while the visitor, who is the guest `me`, has it open."""
    for stage in (_finding_a_table, _playing, _afterwards):
        for name, selector in stage(visitor, me):
            expect(visitor(selector).first).to_be_visible()
            yield name
            while visitor("dialog").count():
                visitor.page.keyboard.press("Escape")


def _finding_a_table(visitor, me):
    yield "home", ".ways"
    visitor(".masthead .round").click()
    yield "options", "dialog"
    for route, selector in [("friends", ".submit"), ("guide", ".steps"), ("join/NO-SUCH", ".narrow .inline")]:
        visitor.open(route)
        yield route.partition("/")[0], selector
    host = Guest(me.server, LONG_NAME)
    theirs = host.create(public=True, rules={"jackOfDiamonds": True, "targetScore": 50})
    visitor.open("tables")
    yield "tables", ".rows"
    visitor.open(f"join/{theirs['inviteCode']}")
    yield "invite", ".seat-list"
    mine = me.create()
    host.join(mine)
    visitor.open(f"match/{mine['id']}")
    yield "waiting-room", ".code"
    visitor.open("queue")
    yield "queue", ".chairs"


def _playing(visitor, me):
    friend = Guest(me.server, LONG_NAME)
    match = me.create(deals=[MIXED], bots=["heuristic", "heuristic"], turnTimeout="3000s")
    friend.join(match)
    visitor.open(f"match/{match['id']}")
    for card in ("QS", "AS", "AH"):
        visitor.pick(card)
    yield "passing", ".clock"
    visitor(".pass").click()
    friend.move(match)
    yield "received", ".fresh"
    while not (view := me.view(match))["legalCards"] or len(view["tricks"]) < 2 or not view["trick"]["cards"]:
        _ = me.move(match) or friend.move(match)
    expect(visitor(".hand .card")).to_have_count(len(view["cards"]))
    eventually(lambda: me.request("GET", f"matches/{match['id']}/hint").is_success, 200)
    visitor(".hint").click()
    expect(visitor(".advised")).to_be_visible()
    friend.post(f"matches/{match['id']}:say", phrase="PHRASE_WELL_PLAYED")
    yield "playing", ".legal"
    for number, name in [(0, "menu"), (1, "last-trick"), (2, "scores"), (3, "phrases")]:
        visitor(".bar > .button").nth(number).click()
        yield name, "dialog"

    watched = friend.against_bots()
    visitor.open(f"match/{watched['id']}")
    yield "watching", ".watched"

    moon = me.against_bots(deals=[MOON, MIXED], rules={"passCycle": NO_PASS})
    visitor.open(f"match/{moon['id']}")
    visitor.play_until(".hand .legal:only-child")
    visitor.page.evaluate("async () => { (await import('./js/options.js')).PACES.instant = 100; }")
    visitor.act()
    while not visitor(".night").count():
        visitor(".felt").dispatch_event("click")
    yield "moon", ".night"
    visitor.page.evaluate("async () => { (await import('./js/options.js')).PACES.instant = 0; }")
    visitor(".night").click()
    yield "summary", ".summary"


def _afterwards(visitor, me):
    match = me.against_bots(rules={"handLimit": 2})
    finish(match, [me])
    visitor.open(f"match/{match['id']}")
    yield "result", ".result"
    visitor(".onward button").nth(1).click()
    yield "review", ".review :is(ol, .good)"
    visitor(".onward button").nth(2).click()
    yield "deal-check", ".checks"
    visitor.open(f"replay/{match['id']}")
    visitor(".replay input").fill("5")
    yield "replay", ".open-hand"
    visitor.open("profile")
    yield "profile", ".figures"
    visitor.open()
    yield "home-again", ".resume"

    bots = [(LONG_NAME, "heuristic"), ("careful", "heuristic"), ("careless", "random")]
    entrants = [{"name": name, "bot": bot} for name, bot in bots]
    cup = me.post("tournaments", settings={"name": "Winter cup", "deals": 8}, entrants=entrants)["tournament"]
    me.post(f"tournaments/{cup['id']}:start")
    eventually(lambda: "endTime" in me.get(f"tournaments/{cup['id']}")["tournament"], 120)
    visitor.open(f"tournament/{cup['id']}")
    yield "tournament", ".interval"
    visitor(".standings .link").first.click()
    yield "tournament-replays", "dialog .rows"
