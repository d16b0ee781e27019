"""Systems that need no neural network, against which the papers measure theirs."""
