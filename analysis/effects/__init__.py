"""From each participant's map to an effect with a verdict, whatever the method."""
