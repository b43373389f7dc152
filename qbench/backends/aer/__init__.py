"""Qiskit Aer, exact or with noise."""
