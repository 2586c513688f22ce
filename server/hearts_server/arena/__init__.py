"""Bots against bots on one machine, and the statistics that the server's tournaments share."""
