"""What can be measured of a trajectory. Saved encoders are made of these, so no name may change its meaning."""
