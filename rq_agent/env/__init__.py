"""A game as an agent meets it: its spec, the emulator, rewards and the episode loop."""
