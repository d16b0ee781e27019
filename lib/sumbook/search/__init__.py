"""The one beam search. It knows a step function and a state, and no model."""
