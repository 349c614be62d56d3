"""Assistant hosts: their configuration files, and starting at login."""
