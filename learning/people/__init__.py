"""Simulated participants."""

from learning.people.simulated import PRESETS, Preset, SimulatedPerson

__all__ = ["PRESETS", "Preset", "SimulatedPerson"]
