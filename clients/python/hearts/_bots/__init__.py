"""Plays a hosted bot against a server."""
