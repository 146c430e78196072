"""The search for a few dimensions, each a sum of terms, that explain the answers."""
