"""Vietoris-Rips persistence up to H2, by the cohomology algorithm of de Silva and others (2011).

Read it in this order: `bits` (sets), `cocycles` (the living classes), `edge` (what one new edge
does to them), `sweep` (all edges of many matrices) and `workspace` (the memory for that).
"""
