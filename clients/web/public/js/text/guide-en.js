export const guideEn = {
  titles: {
    short: "In short",
    steps: "The rules, step by step",
    tips: "Three tips",
    controls: "At this table",
    history: "A little history",
    glossary: "Glossary",
  },
  short: [
    "Hearts is a game for four in which you try not to win the wrong cards. Every heart you take costs one point, and the queen of spades costs thirteen. When somebody reaches 100, the player with the fewest points wins.",
    "You can learn as you play: the table shows which cards are allowed, and says why if you try another.",
  ],
  steps: [
    ["The deal", "Everyone gets thirteen cards. The ace is highest, the two is lowest, and there are no trumps."],
    [
      "Pass three cards",
      "They go left in the first hand, right in the second and across in the third. In the fourth you keep them, and then the round starts over. You see your new cards once everyone has passed.",
    ],
    ["The first lead", "Whoever holds the two of clubs plays it. Play goes clockwise."],
    [
      "Follow suit",
      "Play the suit that was led if you can; if you cannot, play any card. The highest card of the led suit takes the trick, and its player leads the next. Here the king wins, not the ace.",
    ],
    ["A safe first trick", "No heart or queen of spades may fall on the first trick, unless you hold nothing else."],
    ["Breaking hearts", "You may not lead a heart until one has been played, unless you hold only hearts."],
    ["Count the points", "After thirteen tricks, each heart that you took counts 1 and the queen of spades counts 13."],
    [
      "Shooting the moon",
      "Take all thirteen hearts and the queen, and you score nothing while everyone else scores 26.",
    ],
    [
      "The end",
      "The match ends after the hand in which someone reaches 100. The lowest score wins, and a tie shares the win.",
    ],
  ],
  tips: [
    "Pass the ace and king of spades unless you have several low spades to hide them behind. They are the cards that catch the queen.",
    "Empty a short suit early. Each time it is led after that, you can throw away something dangerous.",
    "If one player is gathering every heart, take one yourself. One point is cheaper than twenty-six.",
  ],
  controls: [
    ["Touch or mouse", "Press a card to play it or to choose it for the pass. Press the cloth to cut a pause short."],
    [
      "Keyboard",
      "The left and right arrows move through your cards, Enter or Space picks one, and Tab reaches the buttons.",
    ],
    [
      "Hints",
      "The light bulb asks the expert bot, which sees only what you see. The number on each card is the points that you can expect in this hand if you play it.",
    ],
  ],
  history: [
    "Hearts belongs to the Whist family of trick-taking games, along with Bridge and Spades. It probably grew out of Reversis, an older game in which tricks were also best avoided, and it was known in the USA from about 1880.",
    "At first only the hearts counted. The queen of spades, the Black Lady, was added in 1909. In the early 1990s the game came with Windows, which made it known far and wide.",
  ],
  glossary: [
    ["Hand", "One deal, played out in thirteen tricks. Also the cards that you hold."],
    ["Trick", "Four cards, one from each player."],
    ["Lead", "The first card of a trick."],
    ["Led suit", "The suit of that card."],
    ["Follow suit", "To play a card of the led suit."],
    ["Void", "Holding no cards of a suit."],
    ["Duck", "To play below the highest card, so that someone else takes the trick."],
    ["Break hearts", "To play the first heart of a hand."],
    ["Black Lady", "The queen of spades."],
    ["Shoot the moon", "To take all 26 points in one hand."],
  ],
};
