"""Takes videos into the library, and out of it again. No Dagster."""
