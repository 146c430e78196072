"""Triangle meshes: building, reading and simplifying them."""
