"""Pictures of the cortex that need neither a display nor OpenGL."""
