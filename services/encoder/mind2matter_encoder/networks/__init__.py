"""The networks, one file for each box of the paper's figure 3, and how they are trained."""
