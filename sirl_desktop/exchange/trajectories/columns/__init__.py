"""What each column of a recording is: a joint, part of a pose, or another channel."""
