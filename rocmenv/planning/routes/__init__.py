"""Ranks the ways to serve a card, chooses one, and explains a refusal."""
