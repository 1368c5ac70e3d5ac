"""What every part uses: errors, progress, settings, threads and steps."""
