"""The parts of the report: its account of the design and the methods, and its pictures."""
