"""Training encoders on all cores, and scoring what they give."""
