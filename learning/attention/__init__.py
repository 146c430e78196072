"""Finding what people attended to, in plain descriptors such as height or speed."""
