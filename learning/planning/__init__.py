"""A new movement of an arm between two postures, optimised for one person's reward."""
