"""Incidents drawn at random, and judged by what real applies do to the stores."""
