"""From paths to a recording: finding the files, and telling their trajectories apart."""
