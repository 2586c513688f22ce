"""Makes the expert's weights by self-play: `python -m hearts_server.bots.expert.training --help`."""
