"""What can be measured of a trajectory. Saved encoders rely on every name keeping its meaning."""
