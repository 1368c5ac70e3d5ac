"""Opening sensor data through MNE, and what each format needs beyond MNE's reader."""
