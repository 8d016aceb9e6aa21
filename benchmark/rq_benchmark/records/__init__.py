"""What a run is asked to do, and what it leaves in its folder. Reading needs no emulator."""
