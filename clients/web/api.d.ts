// The parts of proto/hearts/v1 that the page reads, as proto3 JSON. A duration is text such as "1.5s".

type Phase = "PHASE_WAITING" | "PHASE_PASSING" | "PHASE_PLAYING" | "PHASE_FINISHED" | "PHASE_ABANDONED";
type PassDirection = "PASS_DIRECTION_LEFT" | "PASS_DIRECTION_RIGHT" | "PASS_DIRECTION_ACROSS" | "PASS_DIRECTION_NONE";

interface Rules {
  passCycle: PassDirection[];
  targetScore: number;
  handLimit: number;
  queenBreaksHearts: boolean;
  pointsOnFirstTrick: boolean;
  heartsLeadAnytime: boolean;
  heartsInsteadOfQueen: boolean;
  jackOfDiamonds: boolean;
  moon: string;
  playOutTies: boolean;
}

interface Player {
  id: string;
  name: string;
}

interface Seat {
  player?: Player;
  bot: string;
  reservedFor: string;
}

interface Trick {
  leader?: number;
  cards: string[];
  winner?: number;
}

interface HandResult {
  points: number[];
  moonShooter?: number;
}

interface View {
  sequence: number;
  cursor: string;
  phase: Phase;
  handNumber: number;
  passDirection: PassDirection;
  scores: number[];
  results: HandResult[];
  points: number[];
  heartsBroken: boolean;
  tricks: Trick[];
  trick?: Trick;
  lastTrick?: Trick;
  toAct: number[];
  timeLeft?: string;
  winners: number[];
  seat?: number;
  cards: string[];
  passed: string[];
  received: string[];
  legalCards: string[];
  turn: number;
}

interface Match {
  id: string;
  inviteCode: string;
  rules: Rules;
  seats: Seat[];
  view: View;
  hostId: string;
  public: boolean;
  turnTimeout?: string;
  fixed: boolean;
  secretHash: string;
  createTime: string;
  endTime?: string;
  noSpectators: boolean;
  noHints: boolean;
  tournamentId: string;
  rematchId: string;
  endCause: string;
}

interface MatchEvent {
  sequence: number;
  cursor: string;
  seatChanged?: { seat: number; occupant: Seat; hostId: string };
  handDealt?: { handNumber: number; passDirection: PassDirection; cards: string[] };
  cardsPassed?: { seat: number; cards: string[]; mover: string };
  cardsReceived?: { cards: string[] };
  cardPlayed?: { seat: number; card: string; mover: string };
  trickTaken?: { trick: Trick; points: number };
  handScored?: { handNumber: number; result: HandResult; scores: number[] };
  matchEnded?: { phase: Phase; endCause: string; scores: number[]; winners: number[] };
  phraseSaid?: { seat: number; phrase: string };
  rematchOffered?: { seat: number; rematchId: string };
}

interface WatchMatchResponse {
  events: MatchEvent[];
  view: View;
}

interface HandRecord {
  handNumber: number;
  passDirection: PassDirection;
  deal: { hands: { cards: string[] }[] };
  passes: { seat: number; cards: string[] }[];
  plays: { seat: number; card: string }[];
  points: number[];
  moonShooter?: number;
}

interface MatchRecord {
  matchId: string;
  rules: Rules;
  seats: Seat[];
  phase: Phase;
  hands: HandRecord[];
  scores: number[];
  fixed: boolean;
  secretHash: string;
  secret: string;
  entropy: { playerId: string; text: string }[];
}

interface Statistics {
  matches: number;
  wins: number;
  hands: number;
  points: number;
  moons: number;
}

interface RatedMove {
  cards: string[];
  expectedPoints: number;
}

interface Mistake {
  trickNumber: number;
  trickCards: string[];
  made: RatedMove;
  best: RatedMove;
  cost: number;
}

interface Tournament {
  id: string;
  settings: { name: string; format: string };
  state: string;
  entrants: { id: string; name: string; state: string }[];
  ownEntrantId: string;
  matchesPlayed: number;
  matchesScheduled: number;
  endTime?: string;
}

interface Estimate {
  value: number;
  low: number;
  high: number;
}

interface Standing {
  rank: number;
  entrantId: string;
  name: string;
  pointsPerHand?: Estimate;
  rating?: Estimate;
  hands: number;
  moons: number;
  faults: number;
  wins: number;
  clearLead: boolean;
}

interface TournamentMatch {
  matchId: string;
  deal: number;
  seats: { entrantId: string; name: string; points: number }[];
  endTime?: string;
}
