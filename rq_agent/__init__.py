"""Relational agents for Atari: pixels to objects, objects to relations, relations to actions."""
