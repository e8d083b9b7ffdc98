"""Heroscape: its cards, their powers as data, and the rules of attacks and duels."""

from oddsmith.games.heroscape.cards.card import Card, Power
from oddsmith.games.heroscape.cards.roster import Roster, Stack
from oddsmith.games.heroscape.dice import wounds
from oddsmith.games.heroscape.fighters import NotModelled
from oddsmith.games.heroscape.sides import Side

__all__ = ["Card", "NotModelled", "Power", "Roster", "Side", "Stack", "wounds"]
