"""Army against army: what cards do for their friends, a turn, and a whole battle."""
