"""The default `detect`: changes that stand out against every plausible kind of noise."""
