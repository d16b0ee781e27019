"""The parts that the papers are built from. No part knows a paper.

Shapes: B batch, S source length, T target length, D embedding size, H hidden size, V vocabulary
size. Batch comes first, and a mask is True on real tokens.
"""
