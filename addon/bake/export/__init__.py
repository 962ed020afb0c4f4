"""Bones and skin in place of node-made looks, which glTF and FBX cannot animate."""
