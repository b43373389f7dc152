"""IBM Quantum devices, and their local stand-ins."""
