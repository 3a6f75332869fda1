"""Arrays, long tables and hub files to validated ensembles and observed curves."""
