"""Between Blender's data and the core: reading a scene, sampling its inputs, and posing objects."""
