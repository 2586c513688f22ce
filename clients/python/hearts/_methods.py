"""Every unary RPC, once for both clients. A test fails when the protos gain one that is not here."""

from hearts._rpc import Method
from hearts.v1 import admin_service_pb2 as admin
from hearts.v1 import advice_service_pb2 as advice
from hearts.v1 import application_service_pb2 as applications
from hearts.v1 import lobby_service_pb2 as lobby
from hearts.v1 import match_service_pb2 as matches
from hearts.v1 import player_service_pb2 as players
from hearts.v1 import tournament_service_pb2 as tournaments
from hearts.v1 import turn_service_pb2 as turns


class Methods:
    create_player = Method(players.CreatePlayerRequest, players.CreatePlayerResponse)
    get_player = Method(players.GetPlayerRequest, players.GetPlayerResponse)
    rename_player = Method(players.RenamePlayerRequest, players.RenamePlayerResponse)
    replace_token = Method(players.ReplaceTokenRequest, players.ReplaceTokenResponse)
    export_player = Method(players.ExportPlayerRequest, players.ExportPlayerResponse)
    delete_player = Method(players.DeletePlayerRequest, players.DeletePlayerResponse)

    create_match = Method(matches.CreateMatchRequest, matches.CreateMatchResponse)
    get_invite = Method(matches.GetInviteRequest, matches.GetInviteResponse)
    join_match = Method(matches.JoinMatchRequest, matches.JoinMatchResponse)
    start_match = Method(matches.StartMatchRequest, matches.StartMatchResponse)
    leave_match = Method(matches.LeaveMatchRequest, matches.LeaveMatchResponse)
    remove_player = Method(matches.RemovePlayerRequest, matches.RemovePlayerResponse)
    get_match = Method(matches.GetMatchRequest, matches.GetMatchResponse)
    list_matches = Method(matches.ListMatchesRequest, matches.ListMatchesResponse)
    pass_cards = Method(matches.PassCardsRequest, matches.PassCardsResponse)
    play_card = Method(matches.PlayCardRequest, matches.PlayCardResponse)
    get_record = Method(matches.GetRecordRequest, matches.GetRecordResponse)
    say_phrase = Method(matches.SayPhraseRequest, matches.SayPhraseResponse)
    offer_rematch = Method(matches.OfferRematchRequest, matches.OfferRematchResponse)
    list_results = Method(matches.ListResultsRequest, matches.ListResultsResponse)

    list_turns = Method(turns.ListTurnsRequest, turns.ListTurnsResponse)

    list_public_matches = Method(lobby.ListPublicMatchesRequest, lobby.ListPublicMatchesResponse)
    quick_match = Method(lobby.QuickMatchRequest, lobby.QuickMatchResponse)
    leave_queue = Method(lobby.LeaveQueueRequest, lobby.LeaveQueueResponse)

    get_hint = Method(advice.GetHintRequest, advice.GetHintResponse)
    review_hand = Method(advice.ReviewHandRequest, advice.ReviewHandResponse)

    create_tournament = Method(tournaments.CreateTournamentRequest, tournaments.CreateTournamentResponse)
    list_tournaments = Method(tournaments.ListTournamentsRequest, tournaments.ListTournamentsResponse)
    get_tournament = Method(tournaments.GetTournamentRequest, tournaments.GetTournamentResponse)
    get_standings = Method(tournaments.GetStandingsRequest, tournaments.GetStandingsResponse)
    add_entrants = Method(tournaments.AddEntrantsRequest, tournaments.AddEntrantsResponse)
    enter_tournament = Method(tournaments.EnterTournamentRequest, tournaments.EnterTournamentResponse)
    reinvite_entrant = Method(tournaments.ReinviteEntrantRequest, tournaments.ReinviteEntrantResponse)
    remove_entrant = Method(tournaments.RemoveEntrantRequest, tournaments.RemoveEntrantResponse)
    start_practice = Method(tournaments.StartPracticeRequest, tournaments.StartPracticeResponse)
    start_tournament = Method(tournaments.StartTournamentRequest, tournaments.StartTournamentResponse)
    pause_tournament = Method(tournaments.PauseTournamentRequest, tournaments.PauseTournamentResponse)
    resume_tournament = Method(tournaments.ResumeTournamentRequest, tournaments.ResumeTournamentResponse)
    cancel_tournament = Method(tournaments.CancelTournamentRequest, tournaments.CancelTournamentResponse)
    delete_tournament = Method(tournaments.DeleteTournamentRequest, tournaments.DeleteTournamentResponse)
    list_tournament_matches = Method(
        tournaments.ListTournamentMatchesRequest, tournaments.ListTournamentMatchesResponse
    )
    list_faults = Method(tournaments.ListFaultsRequest, tournaments.ListFaultsResponse)

    ensure_player = Method(applications.EnsurePlayerRequest, applications.EnsurePlayerResponse)
    issue_token = Method(applications.IssueTokenRequest, applications.IssueTokenResponse)
    list_tokens = Method(applications.ListTokensRequest, applications.ListTokensResponse)
    revoke_token = Method(applications.RevokeTokenRequest, applications.RevokeTokenResponse)

    create_application = Method(admin.CreateApplicationRequest, admin.CreateApplicationResponse)
    list_applications = Method(admin.ListApplicationsRequest, admin.ListApplicationsResponse)
    issue_key = Method(admin.IssueKeyRequest, admin.IssueKeyResponse)
    revoke_key = Method(admin.RevokeKeyRequest, admin.RevokeKeyResponse)
    scan_matches = Method(admin.ScanMatchesRequest, admin.ScanMatchesResponse)
    inspect_match = Method(admin.InspectMatchRequest, admin.InspectMatchResponse)
    end_match = Method(admin.EndMatchRequest, admin.EndMatchResponse)
    scan_players = Method(admin.ScanPlayersRequest, admin.ScanPlayersResponse)
    inspect_player = Method(admin.InspectPlayerRequest, admin.InspectPlayerResponse)
    update_player = Method(admin.UpdatePlayerRequest, admin.UpdatePlayerResponse)
    erase_player = Method(admin.ErasePlayerRequest, admin.ErasePlayerResponse)
    list_overdue = Method(admin.ListOverdueRequest, admin.ListOverdueResponse)
    set_sign_up = Method(admin.SetSignUpRequest, admin.SetSignUpResponse)
