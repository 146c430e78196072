"""What a fit leaves behind: the embedding, its file and its description in words."""
