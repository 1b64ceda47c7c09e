"""Koi-Koi's afterstates: where each legal action leaves the mover, before any hidden card shows.

An afterstate is a row of codes. Each code stands for one whole pattern, such as where the four cards of
March lie, so that a network can look up what it means. They are part of observation version 1, and a
released layout never changes.
"""
