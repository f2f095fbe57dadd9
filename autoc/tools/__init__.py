"""What people run: the command line, the notebook magic, the pytest plugin and the helper for setup.py."""
