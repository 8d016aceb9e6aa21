"""Does a plan's runs, on this machine or on a cluster. `runner` is the way in."""
