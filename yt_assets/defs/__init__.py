"""Dagster's definitions by subject, their resources, and the instance that records their runs."""

import warnings

# Dagster calls its own beta features on our behalf, and would warn the user of that on every command.
warnings.filterwarnings("ignore", message=".* is currently in (beta|preview)")
