"""Bands for the path of a curve, whatever its speed, and the regions that they are made of."""
