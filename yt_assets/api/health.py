"""Checking the installation."""

from collections.abc import Iterator

from yt_assets import settings
from yt_assets.doctor.checks import Finding, run_checks


def doctor() -> Iterator[Finding]:
    """A finding for each part, as it is made. A part that only some features need gives a warning."""
    return run_checks(settings.load())
