"""Recording a game, and playing it again."""
