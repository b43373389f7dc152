"""Qiskit, through the classes of qiskit-machine-learning."""
