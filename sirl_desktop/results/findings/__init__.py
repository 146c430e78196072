"""The four questions of a study, each answered with its evidence. Noise gives no finding."""
