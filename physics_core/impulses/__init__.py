"""The impulses of a fixed step: solved directly for joints and stiff links, else by sweeps."""
