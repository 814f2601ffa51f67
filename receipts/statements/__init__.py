"""Reads English and Japanese text into words, quantities, scopes and negations. No model, no Django."""
