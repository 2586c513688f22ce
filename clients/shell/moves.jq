# Turns a page of turns into lines of PATH, BODY and any fault of choose, which is replaced by the first legal cards.
include "choose";

.turns[]
| .view as $view
| (if $view.phase == "PHASE_PASSING" then 3 else 1 end) as $wanted
| (
    try (
      [choose][0]
      | if type == "array" and length == $wanted and (unique | length) == $wanted and . - $view.legalCards == []
        then {cards: .}
        else error("\(tojson) is not \($wanted) of \($view.legalCards)")
        end
    ) catch {cards: $view.legalCards[:$wanted], fault: tostring}
  ) as {$cards, $fault}
| (if $wanted == 3 then ["pass", {$cards}] else ["play", {card: $cards[0]}] end) as [$verb, $body]
| "/v1/matches/\(.matchId):\($verb) \($body + {turn: $view.turn}) \($fault // "" | split("\n") | join(" "))"
