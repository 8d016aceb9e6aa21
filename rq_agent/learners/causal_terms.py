"""What an edge of a causal model means. Reports import this, so it needs no compiler."""

# The two ends of each part of the joystick. A random action sets the parts independently.
PARTS = (("left", "right"), ("up", "down"), ("no fire", "fire"))
HORIZON = 2  # decisions to an outcome: a sticky action starts late, and a shot takes time to land
FALSE_EDGE_RATE = 0.05  # the expected share of a model's edges that are not there
