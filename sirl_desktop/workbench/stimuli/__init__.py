"""The Stimuli page: the pool, the scene and the camera, as participants will get them."""
