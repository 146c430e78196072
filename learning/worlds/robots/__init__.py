"""Robot models: reading them, and finding their arms, hands and base."""
