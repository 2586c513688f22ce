"""A match: a command goes in and the next match comes out. Pure: time and entropy are arguments.

A match is its set-up and a log of entries. All else, from whose turn it is to the events, is derived from those.
"""
