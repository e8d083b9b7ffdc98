"""Duels played out with random dice, as fans do it, sharing no rule with the solver.

It reads a card's printed numbers and the names of its powers, and nothing else. It plays a fixed
way: the last special attack on the card if one can be made, the most dice, and every optional roll.
A blast catches two figures.
"""

from random import Random

from oddsmith.games.heroscape.duels import Duel
from oddsmith.solver import Choice

# Name: range, dice, attacks, figures hit by each roll, whether each attack needs a new target.
SPECIALS = {
    "Queglix Gun": (6, 3, 3, 1, False),
    "Saber Storm": (1, 3, 2, 1, False),
    "Quick Release": (4, 4, 2, 1, False),
    "Machine Pistol": (7, 2, 4, 1, False),
    "Wrist Rocket": (4, 4, 2, 1, False),
    "Mind Blast": (3, 3, 1, 1, False),
    "Fire Strike": (6, 2, 1, 1, False),
    "Ice Shard Breath": (5, 4, 3, 1, True),
    "Shield Throw": (5, 4, 3, 1, True),
    "Fire Line": (8, 4, 1, 2, False),
    "Shotgun Blast": (5, 3, 1, 2, False),
    "Force Orb": (5, 3, 1, 2, False),
    "Acid Spray": (4, 4, 1, 2, False),
    "Burning Breath": (4, 4, 1, 2, False),
    "Dragon Breath": (3, 3, 1, 2, False),
    "Sweeping Sword": (1, 5, 1, 2, False),
    "Tetsubo": (1, 3, 1, 2, False),
    "Rain of Flame": (7, 1, 1, 2, False),
    "Majestic Fires": (7, 3, 1, 2, False),
    "Autoload": (7, 3, 1, 1, False),
    "Rapid Fire": (7, 3, 1, 1, False),
    "Blood Hungry": (1, 4, 1, 1, False),
}
KNOWN = {f"{name} Special Attack" for name in SPECIALS} | {
    *("Stealth Dodge", "Defensive Agility", "One Shield Defense", "Shields of Valor", "Tough"),
    *("Warforged Resolve", "Iron Tough", "Counter Strike", "Evil Eye Defense", "Deadly Strike"),
    *("Deadly Shot", "Double Attack", "Wounded Smash", "Hydra Heads", "Wait Then Fire"),
    *("Valiant Army Defense Bonus", "Disciplined Army Defense Bonus", "Melee Defense 1"),
    *("Melee Defense 4", "Evasive 8", "Insubstantial 3", "Sword of Reckoning 4", "Giant Killer"),
    *("Fearless Advantage", "Soul Weapons", "Shield Wall", "Stinger Drain", "Unleashed Fury"),
    *("Chilling Touch", "Life Drain", "Chomp", "Net Trip 14", "Frenzy", "Regenerate"),
    *("Cold Regenerate", "Blood Frenzy", "Stealth Armor 15", "Hide in Darkness", "Vanish 9"),
    *("Maul", "Poisonous Acid Breath", "Combat Leader", "Bloodlust"),
    # These need a charge, height or range that the simulated duels do not have.
    *("Bayonet Attack 1", "Sighting", "First Assault 3", "Reach", "Rock Throw", "Landslide"),
}


def can_play(card):
    """Whether the simulation knows every power of a card that can act in a duel."""
    return (card.life == 1 or (card.rarity != "common" and card.figures == 1)) and all(
        power.name in KNOWN or all(_idle(effect) for effect in power.effects)
        for power in card.powers
    )


def _idle(effect):
    return type(effect).__name__ == "Idle" or effect.helps is not None


class Army:
    """One side's numbers, worked out once for a foe and a distance."""

    def __init__(self, stack, foe, distance):
        card = stack.card
        has = self.has = {power.name.removesuffix(" Special Attack") for power in card.powers}
        near = distance == 1
        self.small_foe = foe.size in ("small", "medium")
        self.life, self.full, self.per_turn = card.life, stack.figures * card.life, card.figures
        self.squad, self.common = card.kind == "squad", card.rarity == "common"
        fearless = "Fearless Advantage" in has and not self.small_foe
        self.attack = card.attack + fearless + ("Wait Then Fire" in has)
        self.attack += 4 * ("Sword of Reckoning 4" in has and near)
        self.attack += 2 * ("Giant Killer" in has and foe.size == "huge")
        self.defense = card.defense + fearless + 8 * ("Evasive 8" in has and not near)
        self.defense += bool(has & {"Valiant Army Defense Bonus", "Disciplined Army Defense Bonus"})
        self.against_normal = ("Melee Defense 1" in has) + 4 * ("Melee Defense 4" in has)
        self.against_normal = self.against_normal if near else 3 * ("Insubstantial 3" in has)
        samurai = "samurai" in card.classes and "samurai" in foe.classes
        self.counters = (
            "Counter Strike" in has and not samurai if near else "Evil Eye Defense" in has
        )
        self.skull = 2 if has & {"Deadly Strike", "Deadly Shot"} else 1
        self.shield = 2 if "Shields of Valor" in has else 1
        self.dodges = "Stealth Dodge" in has and not near
        self.agile = "Defensive Agility" in has and near
        self.chills = "Chilling Touch" in has and foe.species != "soulborg"
        self.special = None
        for power in card.powers:
            name = power.name.removesuffix(" Special Attack")
            if name in SPECIALS and SPECIALS[name][0] >= distance:
                self.special = name


class Simulation:
    """Plays one duel again and again."""

    def __init__(self, first, second, distance, seed=0):
        self.random = Random(seed).random
        self.armies = Army(first, second.card, distance), Army(second, first.card, distance)

    def d20(self):
        return int(self.random() * 20) + 1

    def roll(self, dice, chance):
        count, random = 0, self.random
        for _ in range(dice):
            if random() < chance:
                count += 1
        return count

    def play(self):
        """Whether the first side wins one duel, and the turns that it takes."""
        first, second = self.armies
        first.left, second.left, first.kills, second.kills = first.full, second.full, 0, 0
        edge, turns = 3 * (("Combat Leader" in first.has) - ("Combat Leader" in second.has)), 0
        while True:
            lead = 0
            while not lead:
                lead = self.d20() + edge - self.d20()
            me, foe = (first, second) if lead > 0 else (second, first)
            for _ in range(6):
                self.turn(me, foe)
                while "Frenzy" in me.has and me.left > 0 and foe.left > 0 and self.d20() >= 16:
                    self.turn(me, foe)
                turns += 1
                if me.left <= 0 or foe.left <= 0:
                    return first.left > 0, turns
                me, foe = foe, me

    def wound(self, by, army, wounds):
        """Wounds on one figure; whether they destroy it."""
        if not wounds or ("Stealth Armor 15" in army.has and self.d20() >= 15):
            return False
        army.left -= 1 if army.life == 1 else wounds
        if army.life > 1 and army.left > 0:
            return False
        by.kills += 1
        if "Life Drain" in by.has:
            by.left = min(by.full, by.left + 1)
        return True

    def turn(self, me, foe):
        has, bonus, cap = me.has, 0, 99
        if me.chills:
            roll = self.d20()
            self.wound(
                me, foe, 6 if roll == 20 else 3 if roll > 17 else 2 if roll > 15 else roll > 12
            )
        if "Chomp" in has and me.small_foe and (foe.squad or self.d20() >= 16):
            foe.left -= foe.life
        if "Net Trip 14" in has and me.small_foe and self.d20() >= 14:
            cap = 1
        if "Stinger Drain" in has:
            roll = self.d20()
            if roll <= 4:
                me.left -= 1
                return
            bonus = roll >= 10
        if "Unleashed Fury" in has:
            roll = self.d20()
            me.left -= roll == 1
            bonus = 8 if roll == 20 else (roll > 1) + (roll > 6) + (roll > 11) + (roll > 15)
        if "Poisonous Acid Breath" in has and me.small_foe:
            for _ in range(min(3, foe.left) if foe.life == 1 else 1):
                foe.left -= foe.life * (self.d20() >= (8 if foe.squad else 17))
        elif me.special:
            self.special(me, foe)
        else:
            for _ in range(min(me.per_turn, me.left)):
                self.normal(me, foe, bonus, cap)
        if me.left > 0 and ("Regenerate" in has or "Cold Regenerate" in has):
            me.left = min(me.full, me.left + 1)

    def normal(self, me, foe, bonus, cap):
        has = me.has
        for _ in range(2 if "Double Attack" in has else me.left if "Hydra Heads" in has else 1):
            if foe.left <= 0:
                return
            dice = me.attack + bonus
            if "Wounded Smash" in has:
                dice += me.full - me.left
            elif "Blood Frenzy" in has and foe.life > 1:
                dice += min(3, foe.full - foe.left)
            elif "Bloodlust" in has:
                dice += min(3, me.kills)
            skulls = self.roll(dice, 1 / 2)
            mauled = "Maul" in has and me.small_foe and skulls == dice
            defense = self.defense(me, foe) + foe.against_normal
            wounds = self.defend(foe, skulls * me.skull, min(defense, cap), True, mauled)
            if wounds > 0:
                self.wound(me, foe, wounds)
            elif foe.counters and self.wound(foe, me, -wounds):
                return

    def defense(self, me, foe):
        wall = min(2, foe.left - 1) if "Shield Wall" in foe.has else 0
        return foe.defense + wall - 2 * ("Soul Weapons" in me.has)

    def defend(self, foe, hits, dice, normal, mauled=False):
        """The wounds, or as a negative number, the excess shields."""
        has = foe.has
        if hits and "Vanish 9" in has and self.d20() >= 9:
            return 0
        if hits and normal and "Hide in Darkness" in has and self.d20() >= 16:
            return 0
        if mauled:
            return hits
        shields = self.roll(dice, 1 / 3)
        if shields and (foe.dodges or (foe.agile and normal)):
            return 0
        wounds = hits - shields * foe.shield - ("Warforged Resolve" in has)
        wounds -= ("Tough" in has) if normal else 2 * ("Iron Tough" in has)
        return min(wounds, 1) if shields and "One Shield Defense" in has else wounds

    def special(self, me, foe):
        name = me.special
        _, dice, attacks, caught, different = SPECIALS[name]
        if different:
            attacks = min(attacks, foe.left if foe.life == 1 else 1)
        while attacks and foe.left > 0:
            attacks -= 1
            skulls, defense = self.roll(dice, 1 / 2), self.defense(me, foe)
            defense -= 2 * (name == "Majestic Fires" and foe.common and foe.squad)
            for _ in range(min(caught, foe.left if foe.life == 1 else 1)):
                wounds = max(0, self.defend(foe, skulls, defense, False))
                before, killed = foe.left, self.wound(me, foe, wounds)
            if name == "Autoload":
                attacks += self.roll(dice - skulls, 1 / 3) > 0
            attacks += (name == "Rapid Fire" and foe.left < before) or (
                name == "Blood Hungry" and killed
            )


def simulate(first, second, distance, duels, seed=0):
    """The share of duels that the first side wins, and their mean number of turns."""
    simulation, wins, turns = Simulation(first, second, distance, seed), 0, 0
    for _ in range(duels):
        won, length = simulation.play()
        wins += won
        turns += length
    return wins / duels, turns / duels


def played_as_simulated(*sides):
    """The duel in which both keep to the simulation's fixed way of playing."""

    class Fixed(Duel):
        def play(self, letter, state):
            result = super().play(letter, state)
            if not isinstance(result, Choice):
                return result
            return result.moves["Use" if "Use" in result.moves else list(result.moves)[-1]]

    return Fixed(*sides)
