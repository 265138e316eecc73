"""Fully connected nets: those that evolution trains, and those imported from a user's model."""
