"""From files to dumps, without parsing any."""
