"""The options of a run, and the file that holds them."""

from headerlint.settings.loading import find_settings, load_settings
from headerlint.settings.values import Device, Ignore, Settings

__all__ = ["Device", "Ignore", "Settings", "find_settings", "load_settings"]
