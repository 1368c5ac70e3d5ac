"""How many participants and items a slope needs."""
