"""OpenGL drawing, cameras and playback."""
