"""The value and best move of every state, in fractions, in whole units or in floats."""
