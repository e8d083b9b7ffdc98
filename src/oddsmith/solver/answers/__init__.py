"""What can be asked of a solved game, and the answers that follow from its values."""
