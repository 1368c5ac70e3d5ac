"""The commands: each parses its flags, runs steps and writes files."""
