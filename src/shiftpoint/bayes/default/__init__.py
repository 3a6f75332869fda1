"""What takes the place of a prior: scores, rival kinds of noise, and fitted parameters."""
