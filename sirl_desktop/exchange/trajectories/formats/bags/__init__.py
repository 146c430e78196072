"""ROS 1 and ROS 2 bags: a trajectory each, from joint states, poses, odometry or transforms."""
