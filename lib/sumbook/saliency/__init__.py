"""Which parts of its input a model's answer rests on (Denil et al. 2014, Section 3)."""
