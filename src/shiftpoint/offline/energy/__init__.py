"""Changes of any kind in the distribution, by the energy distance of Matteson and James."""
