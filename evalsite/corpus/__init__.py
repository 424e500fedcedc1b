"""Datasets, pictures, objects, references and the outputs of systems."""
