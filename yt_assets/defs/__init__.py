"""The Dagster asset graph and its runs."""

import warnings

# Dagster calls its own beta features on our behalf, and would warn the user of that on every command.
warnings.filterwarnings("ignore", message=".* is currently in (beta|preview)")
