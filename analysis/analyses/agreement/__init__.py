"""Agreement, and what it loses when units are switched off."""
