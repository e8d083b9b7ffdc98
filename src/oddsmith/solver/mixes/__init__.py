"""Best mixes of moves, which hidden information and moves made at once both call for."""
