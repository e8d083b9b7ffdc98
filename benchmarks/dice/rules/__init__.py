"""Questions that need a rule of the user's own, as players ask them on forums.

Each is written twice, as a reader of each tool's manual would write it. Where Icepool has an
operation for the job, it uses that and we still use the rule. Some games are simplified.
"""

from benchmarks.dice.rules import folds, loops, maps

QUESTIONS = {
    f"{kind}: {question.__doc__.rstrip('.')}": question
    for kind, module in {"fold": folds, "map": maps, "loop": loops}.items()
    for name, question in vars(module).items()
    if name.startswith("ask_")
}
