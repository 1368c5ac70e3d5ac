"""Stories: continuous recordings, tied to the times of their words."""
