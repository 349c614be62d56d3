"""A seeded harness that kills the real programs at random moments, and checks what they had promised."""
