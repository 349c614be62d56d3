"""Turns assistants' events into session pages."""

import dagster as dg

defs = dg.Definitions()
